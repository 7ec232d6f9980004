#pragma once

#include <optional>

#include "base/buffer.h"
#include "base/byte_reader.h"

namespace koine::kafka {

inline constexpr std::size_t headers_per_record_max = 4096;

/// All its views are borrowed.
struct Record {
  /// In milliseconds, or -1 for none.
  std::int64_t timestamp = -1;
  /// The broker chose it, not the producer.
  bool has_append_time = false;
  std::optional<ByteView> key;
  std::optional<ByteView> value;
  /// As on the wire: their count, and then each.
  ByteView headers{"\0", 1};

  bool operator==(const Record&) const = default;
};

[[nodiscard]] inline std::uint64_t to_zigzag(std::int64_t number) {
  return (static_cast<std::uint64_t>(number) << 1) ^ static_cast<std::uint64_t>(number >> 63);
}

[[nodiscard]] inline std::int64_t get_zigzag(ByteReader& reader) {
  const std::uint64_t bits = reader.get_varint();
  return static_cast<std::int64_t>((bits >> 1) ^ (0 - (bits & 1)));
}

/// A key, a value, or a part of a header.
[[nodiscard]] inline std::optional<ByteView> get_part(ByteReader& reader) {
  const std::int64_t size = get_zigzag(reader);
  return size < 0 ? std::nullopt : std::optional(reader.take(size));
}

inline void put_part(Buffer& out, std::optional<ByteView> part) {
  out.put_varint(to_zigzag(part ? std::ssize(*part) : -1));
  if (part) out.append(*part);
}

/// Shows each name and value until `visit` returns false. False if they are malformed or too many.
template <typename Visitor>
bool for_each_header(ByteView headers, Visitor visit) {
  ByteReader reader(headers);
  const auto count = static_cast<std::uint64_t>(get_zigzag(reader));
  if (count > headers_per_record_max) return false;
  for (std::uint64_t index = 0; index < count; ++index) {
    const std::optional<ByteView> name = get_part(reader);
    const std::optional<ByteView> value = get_part(reader);
    if (!name || !reader.ok()) return false;
    if (!visit(*name, value)) return true;
  }
  return reader.ok() && reader.at_end();
}

[[nodiscard]] inline bool are_sound_headers(ByteView headers) {
  return for_each_header(headers, [](ByteView, std::optional<ByteView>) { return true; });
}

}  // namespace koine::kafka
