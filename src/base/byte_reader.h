#pragma once

#include <algorithm>

#include "base/bytes.h"

namespace koine {

/// Reads from untrusted bytes. A read past the end gives zeros and makes `ok()` false for good, so
/// a decoder checks once, at its end.
class ByteReader {
 public:
  explicit ByteReader(ByteView bytes) : rest_(bytes) {}

  [[nodiscard]] bool ok() const { return ok_; }
  [[nodiscard]] bool at_end() const { return rest_.empty(); }
  [[nodiscard]] ByteView rest() const { return rest_; }

  void fail() {
    ok_ = false;
    rest_ = {};
  }

  ByteView take(std::size_t count) {
    if (count > rest_.size()) [[unlikely]] {
      fail();
      return {};
    }
    const ByteView taken(rest_.data(), count);
    rest_.remove_prefix(count);
    return taken;
  }

  /// Reads in big-endian order.
  template <std::integral T>
  T get() {
    const ByteView bytes = take(sizeof(T));
    return bytes.empty() ? T{} : load_big_endian<T>(bytes.data());
  }

  [[gnu::always_inline]] std::uint64_t get_varint() {
    if (rest_.empty() || static_cast<std::uint8_t>(rest_.front()) >= 0x80) return get_long_varint();
    return get<std::uint8_t>();
  }

  /// Reads a varint length and then that many bytes.
  ByteView get_sized() { return take(get_varint()); }

 private:
  std::uint64_t get_long_varint() {
    std::uint64_t value = 0;
    const std::size_t size_max = std::min(rest_.size(), varint_size_max);
    for (std::size_t index = 0; index < size_max; ++index) {
      const auto byte = static_cast<std::uint8_t>(rest_[index]);
      value |= std::uint64_t{byte & 0x7fU} << (7 * index);
      if (byte >= 0x80) continue;
      rest_.remove_prefix(index + 1);
      return value;
    }
    fail();
    return 0;
  }

  ByteView rest_;
  bool ok_ = true;
};

}  // namespace koine
