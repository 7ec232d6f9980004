#include "base/hex.h"

namespace koine {

std::string to_hex(ByteView bytes) {
  std::string text(2 * bytes.size(), '\0');
  store_hex(text.data(), bytes);
  return text;
}

char* store_hex(char* to, ByteView bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  for (const char byte : bytes) {
    *to++ = digits[static_cast<std::uint8_t>(byte) >> 4];
    *to++ = digits[byte & 15];
  }
  return to;
}

}  // namespace koine
