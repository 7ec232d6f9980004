#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/buffer.h"
#include "wire/amqp09/field_types.h"

namespace koine::amqp09 {

/// The properties of the basic class, in wire order. All views are borrowed.
struct Properties {
  std::optional<ShortString> content_type;
  std::optional<ShortString> content_encoding;
  std::optional<RawTable> headers;
  std::optional<std::uint8_t> delivery_mode;
  std::optional<std::uint8_t> priority;
  std::optional<ShortString> correlation_id;
  std::optional<ShortString> reply_to;
  std::optional<ShortString> expiration;
  std::optional<ShortString> message_id;
  std::optional<std::uint64_t> timestamp;
  std::optional<ShortString> type;
  std::optional<ShortString> user_id;
  std::optional<ShortString> app_id;
  std::optional<ShortString> cluster_id;
};

inline constexpr std::uint8_t delivery_mode_transient = 1;
inline constexpr std::uint8_t delivery_mode_persistent = 2;

/// Reads the flags and the list, and validates the header table. Never allocates.
[[nodiscard]] std::optional<Properties> parse_properties(ByteView bytes);

/// The fields of the header table, unvalidated; empty if there is none.
[[nodiscard]] ByteView peek_headers(ByteView bytes);

void write_properties(Buffer& out, const Properties& properties);

}  // namespace koine::amqp09
