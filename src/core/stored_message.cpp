#include "core/stored_message.h"

#include <algorithm>

#include "base/byte_reader.h"
#include "base/packing/crc32c.h"

namespace koine {
namespace {

constexpr std::size_t crc_size = sizeof(std::uint32_t);
constexpr std::size_t flags_index = crc_size + 1;
constexpr char damaged_flags = '\xff';

// Which optional fields follow the time, in this order.
constexpr std::uint8_t has_time_to_live = 1;
constexpr std::uint8_t has_priority = 2;
constexpr std::uint8_t has_origin = 4;
constexpr std::uint8_t has_trail = 8;
constexpr std::uint8_t has_ordering_key = 16;
constexpr std::uint8_t has_partition = 32;
constexpr std::uint8_t known_flags = 63;

std::uint32_t salt(Position position) {
  return static_cast<std::uint32_t>(position ^ (position >> 32));
}

char* store_sized(char* to, ByteView bytes) {
  return store_bytes(store_varint(to, bytes.size()), bytes);
}

}  // namespace

void write_stored(Buffer& out, const StoredMessage& message, Position position) {
  const RawMessage& raw = message.raw;
  char* const start = out.reserve(crc_size + 2 + (10 * varint_size_max) + message.trail.size() +
                                  message.ordering_key.size() + raw.exchange.size() +
                                  raw.routing_key.size() + raw.head.size() + raw.body.size());
  char* const content = start + crc_size;
  char* to = content;
  *to++ = static_cast<char>(raw.format);
  *to++ = static_cast<char>(
      (message.time_to_live ? has_time_to_live : 0) | (message.priority != 0 ? has_priority : 0) |
      (message.origin != 0 ? has_origin : 0) | (message.trail.empty() ? 0 : has_trail) |
      (message.ordering_key.empty() ? 0 : has_ordering_key) |
      (message.partition ? has_partition : 0));
  to = store_varint(to, message.stored_at.time_since_epoch().count());
  if (message.time_to_live) to = store_varint(to, message.time_to_live->count());
  if (message.priority != 0) *to++ = static_cast<char>(message.priority);
  if (message.origin != 0) to = store_varint(to, message.origin);
  if (!message.trail.empty()) to = store_sized(to, message.trail);
  if (!message.ordering_key.empty()) to = store_sized(to, message.ordering_key);
  if (message.partition) to = store_varint(to, *message.partition);
  to = store_sized(to, raw.exchange);
  to = store_sized(to, raw.routing_key);
  to = store_sized(to, raw.head);
  to = store_bytes(to, raw.body);
  store_big_endian(start, crc32c({content, to}) ^ salt(position));
  out.extend(to - start);
}

void copy_stored(Buffer& out, ByteView stored, Position from, Position to) {
  out.put(load_big_endian<std::uint32_t>(stored.data()) ^ salt(from) ^ salt(to));
  out.append(stored.substr(crc_size));
  // What is in memory is delivered without a look at its checksum, so damage must be marked.
  if (!is_intact(stored, from))
    out.data()[out.size() - stored.size() + flags_index] = damaged_flags;
}

bool is_intact(ByteView stored, Position position) {
  return stored.size() > crc_size && load_big_endian<std::uint32_t>(stored.data()) ==
                                         (crc32c(stored.substr(crc_size)) ^ salt(position));
}

bool parse_stored(ByteView stored, StoredMessage& message) {
  ByteReader reader(stored);
  reader.take(crc_size);
  message.raw.format = static_cast<Format>(reader.get<std::uint8_t>());
  const auto flags = reader.get<std::uint8_t>();
  message.stored_at = WallTime(Millis(reader.get_varint()));
  if ((flags & has_time_to_live) != 0) message.time_to_live = Millis(reader.get_varint());
  if ((flags & has_priority) != 0) message.priority = reader.get<std::uint8_t>();
  if ((flags & has_origin) != 0) message.origin = reader.get_varint();
  if ((flags & has_trail) != 0) message.trail = reader.get_sized();
  if ((flags & has_ordering_key) != 0) message.ordering_key = reader.get_sized();
  if ((flags & has_partition) != 0)
    message.partition = static_cast<std::uint32_t>(reader.get_varint());
  message.raw.exchange = reader.get_sized();
  message.raw.routing_key = reader.get_sized();
  message.raw.head = reader.get_sized();
  message.raw.body = reader.rest();
  return reader.ok() && flags <= known_flags;
}

std::optional<StoredMessage> parse_stored(ByteView stored) {
  StoredMessage message;
  return parse_stored(stored, message) ? std::optional(message) : std::nullopt;
}

}  // namespace koine
