#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "wire/bmq/compression.h"
#include "wire/bmq/event.h"
#include "wire/bmq/guid.h"
#include "wire/bmq/properties.h"

namespace koine::bmq {

// The messages of PUT and PUSH events, which lie one after another in the event's body.

/// The part of a message's header that every peer sends.
inline constexpr std::size_t data_header_size_min = 28;
/// Clients compress nothing smaller.
inline constexpr std::size_t compressed_size_min = kibibyte;

struct DataHeader {
  /// From the header to the padding: the next message begins this far on.
  std::size_t size = 0;
  std::size_t header_size = 0;
  std::size_t options_size = 0;
  bool wants_ack = false;
  bool has_properties = false;
  Compression compression{};
  std::uint32_t queue_id = 0;
  Guid guid{};

  /// What the PUT of a client that makes no GUIDs has in place of one.
  [[nodiscard]] std::uint32_t correlation_id() const {
    return load_big_endian<std::uint32_t>(guid.data()) & 0xff'ffff;
  }
};

/// Its views point into the parsed input.
struct DataMessage : DataHeader {
  PropertyStyle style{};
  ByteView options;
  /// Properties and payload, for `unpack`.
  ByteView content;
};

// These read the front of `input`, which may hold any bytes at all. They never allocate, and give
// nothing if it is cut short or malformed.
[[nodiscard]] std::optional<DataHeader> parse_data_header(ByteView input);
[[nodiscard]] std::optional<DataMessage> parse_put(ByteView input);
[[nodiscard]] std::optional<DataMessage> parse_push(ByteView input);

/// The subscriptions that a PUSH is for, with one delivery each. One that names none is for 0.
[[nodiscard]] std::optional<std::vector<std::uint32_t>> parse_subscription_ids(ByteView options);

struct Content {
  Properties properties;
  ByteView payload;
};

/// The result points into the message or into `decompressor`.
Result<Content, ContentError> unpack(const DataMessage& message, Decompressor& decompressor,
                                     std::size_t payload_size_max);

struct Put {
  std::uint32_t queue_id = 0;
  Guid guid{};
  bool wants_ack = false;
  /// Used only if the payload is large enough, and shrinks.
  Compression compression{};
  PropertyStyle style = PropertyStyle::New;
  /// From `write_properties`, in that style.
  ByteView properties;
  ByteView payload;
};

struct Push {
  std::uint32_t queue_id = 0;
  Guid guid{};
  std::uint32_t subscription_id = 0;
  PropertyStyle style = PropertyStyle::New;
  /// From `write_properties`, in that style.
  ByteView properties;
  ByteView payload;
};

// Each appends one message to the body of an event: see `write_event`.
void write_put(Buffer& out, const Put& put);
void write_push(Buffer& out, const Push& push);

}  // namespace koine::bmq
