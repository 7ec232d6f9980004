#pragma once

#include <optional>

#include "base/buffer.h"
#include "core/types.h"
#include "journal/journal.h"
#include "message/message.h"

namespace koine {

/// A message as it lies among a batch's payloads. All views are borrowed.
struct StoredMessage {
  RawMessage raw;
  /// The broker's clock.
  WallTime stored_at;
  std::optional<Millis> time_to_live;
  std::uint8_t priority = 0;
  /// The client that published it, if a consumer may need to know.
  ClientId origin = 0;
  /// An encoded `Trail`, or empty.
  ByteView trail;
  /// At most `name_size_max` bytes. Empty for none.
  std::string_view ordering_key;
  /// The one that the publisher of a delayed message chose.
  std::optional<std::uint32_t> partition;
};

/// The size of a stored message with nothing in it, and the most that is added to a head, a body
/// and a trail.
inline constexpr std::size_t stored_size_min = 10;
inline constexpr std::size_t stored_overhead_max = 6 + (10 * varint_size_max) + (3 * name_size_max);

/// Appends `message`, with a checksum that holds only at `position`.
void write_stored(Buffer& out, const StoredMessage& message, Position position);

/// Appends a copy of stored bytes that holds at `to` instead of `from`. The copy of a damaged
/// message does not parse.
void copy_stored(Buffer& out, ByteView stored, Position from, Position to);

[[nodiscard]] bool is_intact(ByteView stored, Position position);

/// Does not look at the checksum.
[[nodiscard]] std::optional<StoredMessage> parse_stored(ByteView stored);

/// Fills a new `message` where it is to stay: a copy of what has just been written field by field
/// stalls the processor.
[[nodiscard]] bool parse_stored(ByteView stored, StoredMessage& message);

}  // namespace koine
