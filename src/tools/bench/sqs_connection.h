#pragma once

#include <memory>
#include <optional>

#include "tools/bench/link.h"
#include "tools/bench/url.h"
#include "wire/http/parser.h"
#include "wire/sqs/document.h"

namespace koine::bench {

/// A client's connection to SQS, in the JSON protocol. As an SDK does, it signs each request and
/// has one under way at a time.
class SqsConnection final : public Link {
 public:
  /// Requires: `url` and `document` outlive it. An answer lasts until `document` is next used.
  static Result<SqsConnection> open(const Url& url, Duration timeout, sqs::Document& document);

  /// Adds it to the output. Requires: it is not busy.
  void request(std::string_view action, ByteView parameters);
  /// Reads the socket once. Gives the answer once it has all come.
  Result<std::optional<sqs::Node>> read();
  /// Blocks, for setting up.
  Result<sqs::Node> call(std::string_view action, ByteView parameters);

  [[nodiscard]] bool is_busy() const { return !action_.empty(); }
  /// Product and version, as the last answer gave them.
  [[nodiscard]] std::string broker() const;

 private:
  SqsConnection(client::Socket socket, const Url& url, Duration timeout, sqs::Document& document);

  Result<std::optional<sqs::Node>> take_answer();
  Result<sqs::Node> read_answer(const http::Incoming& response);

  const Url* url_;
  sqs::Document* document_;
  std::unique_ptr<http::Parser> parser_;
  /// Static text. Empty between requests.
  std::string_view action_;
};

}  // namespace koine::bench
