#include "base/endpoint.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/text.h"

namespace koine {

std::string Endpoint::text() const {
  const bool is_v6 = host.find(':') != std::string::npos;
  return is_v6 ? fmt::format("[{}]:{}", host, port) : fmt::format("{}:{}", host, port);
}

std::optional<Endpoint> parse_endpoint(std::string_view text) {
  constexpr std::size_t host_size_max = 253;
  const std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos) return std::nullopt;
  const std::uint16_t port = parse_integer<std::uint16_t>(text.substr(colon + 1)).value_or(0);
  std::string_view host = text.substr(0, colon);
  const bool is_v6 = host.starts_with('[') && host.ends_with(']');
  if (is_v6) host = host.substr(1, host.size() - 2);
  const bool is_host = std::ranges::all_of(host, [is_v6](unsigned char it) {
    return std::isalnum(it) != 0 || it == '.' || it == '-' || it == '_' || (is_v6 && it == ':');
  });
  if (port == 0 || host.empty() || host.size() > host_size_max || !is_host) return std::nullopt;
  return Endpoint{std::string(host), port};
}

}  // namespace koine
