#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/bytes.h"
#include "base/time.h"
#include "message/value.h"

namespace koine {

/// Says which codec reads a message's head. These numbers are stored, so they never change.
enum class Format : std::uint8_t {
  Amqp09 = 1,
  Stomp = 2,
  Bmq = 3,
  Redis = 4,
  Sqs = 5,
  Amqp10 = 6,
  Kafka = 7,
  Pulsar = 8
};

/// A message as its origin door received it, which is also how it is stored. All views are
/// borrowed.
struct RawMessage {
  Format format{};
  /// Empty for a message sent straight to the queue that `routing_key` names.
  std::string_view exchange;
  std::string_view routing_key;
  /// Properties and headers, in the origin's own encoding.
  ByteView head;
  ByteView body;
};

enum class BodyKind : std::uint8_t {
  Bytes,
  Text,
  /// None at all, which most doors show as an empty one.
  Null,
};

/// What every door can say about a message. Doors map to and from this, never to each other.
struct Message {
  std::optional<std::string> message_id;
  std::optional<std::string> correlation_id;
  /// The name of a queue.
  std::optional<std::string> reply_to;
  std::optional<std::string> reply_to_group;
  /// As the producer wrote it, which need not be where the message went.
  std::optional<std::string> to;
  std::optional<std::string> content_type;
  std::optional<std::string> content_encoding;
  std::optional<std::string> type;
  std::optional<std::string> user_id;
  std::optional<std::string> app_id;
  std::optional<bool> persistent;
  std::optional<std::uint8_t> priority;
  std::optional<Millis> time_to_live;
  /// The producer's clock.
  std::optional<WallTime> timestamp;
  Table headers;
  BodyKind body_kind = BodyKind::Bytes;
  /// Borrowed from the raw message.
  ByteView body;

  bool operator==(const Message&) const = default;
};

}  // namespace koine
