#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/bytes.h"
#include "base/time.h"

namespace koine::sqs {

/// What a request says about its signature, in version 4 of AWS's scheme.
struct Claim {
  /// `<key>/<date>/<region>/<service>/aws4_request`.
  std::string credential;
  /// Names in lower case, between semicolons.
  std::string signed_headers;
  std::string signature;
  /// As `20130524T000000Z`.
  std::string time;
  /// Only a signed URL has one.
  std::optional<std::chrono::seconds> lifetime;

  [[nodiscard]] std::string_view key_id() const;
  /// The credential without the key.
  [[nodiscard]] std::string_view scope() const;
  [[nodiscard]] std::string_view region() const;
  [[nodiscard]] bool signs(std::string_view header) const;
};

/// From the Authorization and X-Amz-Date headers. Nothing if it is of another scheme.
[[nodiscard]] std::optional<Claim> claim_in_headers(std::string_view authorization,
                                                    std::string_view time);
/// From the query string of a signed URL.
[[nodiscard]] std::optional<Claim> claim_in_query(std::string_view query);

[[nodiscard]] std::optional<WallTime> parse_signing_time(std::string_view text);

struct SignedParts {
  std::string_view method;
  /// These two as they were sent.
  std::string_view path;
  std::string_view query;
  /// All the values of a header, joined by commas.
  std::function<std::string(std::string_view name)> header;
  ByteView body;
};

/// What `claim.signature` would be if the request had been signed with `secret`.
[[nodiscard]] std::string sign(const SignedParts& request, const Claim& claim,
                               std::string_view secret);

}  // namespace koine::sqs
