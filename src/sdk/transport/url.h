#pragma once

#include <algorithm>
#include <initializer_list>
#include <map>
#include <optional>
#include <vector>

#include "base/endpoint.h"
#include "base/time.h"
#include "sdk/transport/fault.h"

namespace koine::sdk {

/// Where a broker is and how to use it, percent-decoded.
struct Url {
  /// In lower case, without what marks TLS.
  std::string scheme;
  /// Set by a scheme such as `amqps` or `pulsar+ssl`, or by the option `tls`.
  std::optional<bool> tls;
  std::optional<std::string> user;
  std::optional<std::string> password;
  /// At least one. A port that was left out is 0, and a host empty.
  std::vector<Endpoint> hosts;
  /// Without its first slash.
  std::string path;
  /// The option `cacert`: trusted in place of the system's authorities.
  std::string authority_file;
  /// The options `cert` and `key`: the client's own.
  std::string certificate_file;
  std::string key_file;
  /// The option `timeout`: for connecting, and for each answer.
  Millis timeout = std::chrono::seconds(30);
  /// The rest of the query.
  std::map<std::string, std::string, std::less<>> options;

  /// `hosts` with `localhost` and this port where they were left out.
  [[nodiscard]] std::vector<Endpoint> endpoints(std::uint16_t default_port) const;
  [[nodiscard]] Endpoint first_endpoint(std::uint16_t default_port) const {
    return endpoints(default_port).front();
  }
  void prefer_next_host() { std::ranges::rotate(hosts, hosts.begin() + 1); }

  /// Refuses an option that is not one of these, so that a misspelt one is not ignored.
  [[nodiscard]] Outcome<void> allow_options(std::initializer_list<std::string_view> names) const;

  [[nodiscard]] std::string text(std::string_view name, std::string_view otherwise = {}) const;
  /// `1`, `true`, `yes` or `on`, or their opposites.
  [[nodiscard]] Outcome<bool> flag(std::string_view name, bool otherwise = false) const;
  /// From 0 to `max`.
  [[nodiscard]] Outcome<std::optional<std::int64_t>> number(std::string_view name,
                                                            std::int64_t max) const;
};

/// Reads `scheme://[user[:password]@][host[:port],...][/path][?options]`, or a Service Bus
/// connection string. A failure never quotes what may be a password.
[[nodiscard]] Outcome<Url> parse_url(std::string_view text);

/// Calls `open(url)` with each host first in turn, and leaves first the one that serves. A host may
/// accept connections and yet not serve, as a proxy or a replica does. If none serves, a refusal
/// is reported before a silence.
template <typename Open>
auto open_any_host(Url& url, Open open) {
  auto opened = open(url);
  for (std::size_t tried = 1; tried < url.hosts.size() && !opened; ++tried) {
    url.prefer_next_host();
    auto next = open(url);
    if (next || opened.error().kind == Fault::Kind::Lost) opened = std::move(next);
  }
  return opened;
}

[[nodiscard]] bool is_loopback(std::string_view host);

}  // namespace koine::sdk
