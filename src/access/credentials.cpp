#include "access/credentials.h"

namespace koine {

std::optional<Credentials> parse_sasl_plain(ByteView response) {
  const std::size_t first = response.find('\0');
  const std::size_t second = response.find('\0', first + 1);
  if (first == ByteView::npos || second == ByteView::npos) return std::nullopt;
  return Credentials{std::string(response.substr(first + 1, second - first - 1)),
                     std::string(response.substr(second + 1)),
                     std::string(response.substr(0, first))};
}

std::optional<Credentials> parse_name_and_password(std::string_view text) {
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos) return std::nullopt;
  return Credentials{std::string(text.substr(0, colon)), std::string(text.substr(colon + 1))};
}

}  // namespace koine
