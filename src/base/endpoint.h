#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace koine {

struct Endpoint {
  /// A name or an address, without brackets.
  std::string host;
  std::uint16_t port = 0;

  /// As in a URL.
  [[nodiscard]] std::string text() const;
  bool operator==(const Endpoint&) const = default;
};

/// Reads `HOST:PORT`, with an IPv6 address in brackets.
[[nodiscard]] std::optional<Endpoint> parse_endpoint(std::string_view text);

}  // namespace koine
