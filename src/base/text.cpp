#include "base/text.h"

#include <boost/locale/utf.hpp>
#include <fmt/core.h>

namespace koine {
namespace {

/// Whether a terminal or a viewer of logs would obey the character, and not just show it.
bool steers_display(char32_t point) {
  const bool is_control = point < 0x20 || (point >= 0x7f && point < 0xa0);
  const bool ends_line = point == 0x2028 || point == 0x2029;
  const bool sets_direction = point == 0x61c || point == 0x200e || point == 0x200f ||
                              (point >= 0x202a && point <= 0x202e) ||
                              (point >= 0x2066 && point <= 0x2069);
  return is_control || ends_line || sets_direction;
}

}  // namespace

std::string printable(std::string_view text) {
  namespace utf = boost::locale::utf;
  std::string shown;
  while (!text.empty()) {
    const char* end = text.data();
    const utf::code_point point = utf::utf_traits<char>::decode(end, end + text.size());
    if (utf::is_valid_codepoint(point) && !steers_display(point)) {
      shown.append(text.data(), end);
      text.remove_prefix(end - text.data());
    } else {
      // The character's other bytes are then strays, and are escaped in their turn.
      shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
      text.remove_prefix(1);
    }
  }
  return shown;
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t shown_size_max = 300;
  return fmt::format("'{}'", printable(shortened(text, shown_size_max)));
}

std::string_view shortened(std::string_view text, std::size_t size_max) {
  if (text.size() <= size_max) return text;
  std::size_t size = size_max;
  while (size > 0 && (static_cast<unsigned char>(text[size]) & 0xc0) == 0x80) --size;
  return text.substr(0, size);
}

}  // namespace koine
