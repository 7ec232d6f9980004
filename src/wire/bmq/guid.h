#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/bytes.h"
#include "base/time.h"

namespace koine::bmq {

inline constexpr std::size_t guid_size = 16;

/// Names a message. All zeros means none.
using Guid = std::array<char, guid_size>;

[[nodiscard]] inline ByteView bytes_of(const Guid& guid) { return {guid.data(), guid.size()}; }
/// Zeros make up for any bytes that are lacking.
[[nodiscard]] inline Guid load_guid(ByteView bytes) {
  Guid guid{};
  bytes.copy(guid.data(), guid.size());
  return guid;
}

/// 32 upper-case hexadecimal digits.
[[nodiscard]] std::string to_hex(const Guid& guid);
[[nodiscard]] std::optional<Guid> parse_guid(std::string_view hex);

/// Makes GUIDs of version 1.
class GuidGenerator {
 public:
  /// The low 48 bits of `client_id` set this generator apart from all others, so make them random.
  explicit GuidGenerator(std::uint64_t client_id) : client_id_(client_id & 0xffff'ffff'ffff) {}

  /// `elapsed` is counted from any moment that stays the same.
  [[nodiscard]] Guid next(Duration elapsed);
  /// For `GuidInfo::client_id`.
  [[nodiscard]] std::string client_id() const;

 private:
  std::uint64_t client_id_;
  std::uint32_t counter_ = 0;
};

/// The GUID of a message that came without one, from two numbers that together name it for good.
/// Its version is 2, so no generator makes the same.
[[nodiscard]] Guid derive_guid(std::uint64_t sequence, std::uint64_t offset);

}  // namespace koine::bmq
