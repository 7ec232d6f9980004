#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/result.h"
#include "tools/bench/protocol.h"

namespace koine::bench {

inline constexpr std::string_view default_url = "amqp://guest:guest@127.0.0.1:5672/";

/// Where a broker is and how to log in, percent-decoded.
struct Url {
  Protocol protocol = Protocol::Amqp09;
  /// Redis, Kafka and Pulsar log in only if the URL has them. For SQS they are an access key.
  bool has_credentials = false;
  std::string user = "guest";
  std::string password = "guest";
  /// A name or an address, without the brackets of an IPv6 literal.
  std::string host = "127.0.0.1";
  std::uint16_t port = 5672;
  std::string virtual_host = "/";

  /// Host and port, fit to show.
  [[nodiscard]] std::string endpoint() const;
};

/// Reads `scheme://[user[:password]@][host][:port][/virtual-host]`. A part that is left out keeps
/// its default. A failure never quotes the URL, which may hold a password.
Result<Url> parse_url(std::string_view text);

}  // namespace koine::bench
