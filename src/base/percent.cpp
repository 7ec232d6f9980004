#include "base/percent.h"

#include <algorithm>
#include <charconv>
#include <cstdint>

namespace koine {
namespace {

bool is_unreserved(char byte) {
  return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') ||
         (byte >= '0' && byte <= '9') || byte == '-' || byte == '.' || byte == '_' || byte == '~';
}

std::string without_escapes(std::string_view text, char plus) {
  std::string bytes;
  bytes.reserve(text.size());
  for (std::size_t index = 0; index < text.size(); ++index) {
    const char* const at = text.data() + index;
    std::uint8_t escaped = 0;
    if (*at == '%' && index + 2 < text.size() &&
        std::from_chars(at + 1, at + 3, escaped, 16).ptr == at + 3) {
      bytes += static_cast<char>(escaped);
      index += 2;
    } else {
      bytes += *at == '+' ? plus : *at;
    }
  }
  return bytes;
}

}  // namespace

std::string percent_encoded(std::string_view bytes, std::string_view also_kept) {
  constexpr std::string_view hex_digits = "0123456789ABCDEF";
  std::string text;
  for (const char byte : bytes) {
    if (is_unreserved(byte) || also_kept.find(byte) != std::string_view::npos) {
      text += byte;
    } else {
      const auto value = static_cast<std::uint8_t>(byte);
      text += {'%', hex_digits[value >> 4], hex_digits[value & 15]};
    }
  }
  return text;
}

std::string percent_decoded(std::string_view text) { return without_escapes(text, '+'); }

std::optional<FormField> take_form_field(std::string_view& form) {
  form.remove_prefix(std::min(form.find_first_not_of('&'), form.size()));
  if (form.empty()) return std::nullopt;
  const std::string_view field = form.substr(0, form.find('&'));
  form.remove_prefix(field.size());
  const std::string_view name = field.substr(0, field.find('='));
  return FormField{without_escapes(name, ' '),
                   without_escapes(field.substr(std::min(name.size() + 1, field.size())), ' ')};
}

}  // namespace koine
