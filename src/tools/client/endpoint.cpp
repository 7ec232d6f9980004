#include "tools/client/endpoint.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace koine::client {

Result<Endpoint> parse_endpoint(std::string_view text, Endpoint defaults) {
  Endpoint endpoint = std::move(defaults);
  std::string_view host = text.substr(0, text.find(':'));
  if (text.starts_with('[')) {
    const std::size_t bracket = text.find(']');
    if (bracket == std::string_view::npos) {
      return Failure{"the URL's IPv6 address lacks its closing ]"};
    }
    if (bracket == 1) return Failure{"the URL's IPv6 address is empty"};
    host = text.substr(1, bracket - 1);
    text.remove_prefix(bracket + 1);
  } else {
    if (std::ranges::count(text, ':') > 1) {
      return Failure{
          fmt::format("write an IPv6 address in brackets, as in [::1]:{}", endpoint.port)};
    }
    text.remove_prefix(host.size());
  }
  if (!host.empty()) endpoint.host = host;
  if (text.empty()) return endpoint;
  endpoint.port =
      text.starts_with(':') ? parse_integer<std::uint16_t>(text.substr(1)).value_or(0) : 0;
  if (endpoint.port == 0) return Failure{"the URL's port must be a number from 1 to 65535"};
  return endpoint;
}

}  // namespace koine::client
