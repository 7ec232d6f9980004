#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/result.h"

namespace koine::client {

struct Endpoint {
  /// A name or an address, without the brackets of an IPv6 literal.
  std::string host;
  std::uint16_t port = 0;

  [[nodiscard]] std::string text() const;
};

/// Reads the `[host][:port]` of a URL. A part that is left out is taken from `defaults`.
Result<Endpoint> parse_endpoint(std::string_view text, Endpoint defaults);

}  // namespace koine::client
