#pragma once

#include <boost/endian/conversion.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace koine {

/// Borrowed bytes of any value. They need not be text.
using ByteView = std::string_view;

inline constexpr std::size_t kibibyte = 1024;
inline constexpr std::size_t mebibyte = 1024 * kibibyte;
inline constexpr std::size_t gibibyte = 1024 * mebibyte;

inline constexpr std::size_t varint_size_max = 10;

template <std::integral T>
[[nodiscard]] T load_big_endian(const char* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return boost::endian::big_to_native(value);
}

template <std::integral T>
void store_big_endian(char* to, T value) {
  value = boost::endian::native_to_big(value);
  std::memcpy(to, &value, sizeof value);
}

/// Writes seven bits a byte, lowest first, and returns the end of what it wrote.
inline char* store_varint(char* to, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7) *to++ = static_cast<char>(value | 0x80);
  *to++ = static_cast<char>(value);
  return to;
}

/// Returns the end of what it wrote. libstdc++ 12's `ranges::copy` would take one byte at a time.
inline char* store_bytes(char* to, ByteView bytes) { return to + bytes.copy(to, bytes.size()); }

}  // namespace koine
