#pragma once

#include <string>
#include <string_view>

#include "wire/bmq/event.h"

namespace koine::bmq {

/// Ignores blanks.
inline std::string from_hex(std::string_view hex) {
  std::string digits(hex);
  std::erase(digits, ' ');
  std::string bytes;
  for (std::size_t at = 0; at < digits.size(); at += 2) {
    bytes += static_cast<char>(std::stoi(digits.substr(at, 2), nullptr, 16));
  }
  return bytes;
}

inline Event whole_event(ByteView bytes) { return std::get<Event>(parse_event(bytes)); }

}  // namespace koine::bmq
