#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/result.h"

namespace koine::bench {

inline constexpr std::string_view default_url = "amqp://guest:guest@127.0.0.1:5672/";

/// Where a broker is and how to log in, percent-decoded.
struct Url {
  /// An `http://` URL is that of SQS. The user and the password are then an access key.
  bool is_sqs = false;
  /// With `amqp10://` messages go over AMQP 1.0, and only the queue is declared over 0-9-1.
  bool is_amqp10 = false;
  std::string user = "guest";
  std::string password = "guest";
  /// A name or an address, without the brackets of an IPv6 literal.
  std::string host = "127.0.0.1";
  std::uint16_t port = 5672;
  std::string virtual_host = "/";

  /// Host and port, fit to show.
  [[nodiscard]] std::string endpoint() const;
};

/// Reads `amqp://[user[:password]@][host][:port][/virtual-host]`, or the same with `http` and no
/// virtual host. A part that is left out keeps its default. A failure never quotes the URL, which
/// may hold a password.
Result<Url> parse_url(std::string_view text);

}  // namespace koine::bench
