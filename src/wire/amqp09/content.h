#pragma once

#include <cstdint>
#include <optional>

#include "base/buffer.h"
#include "wire/amqp09/frame.h"

namespace koine::amqp09 {

inline constexpr std::uint16_t basic_class = 60;

/// The payload of a header frame.
struct ContentHeader {
  std::uint16_t class_id = 0;
  std::uint64_t body_size = 0;
  /// The property flags and list, still encoded.
  ByteView properties;
};

[[nodiscard]] std::optional<ContentHeader> parse_content_header(ByteView payload);

/// The size of the header frame for these properties. Unlike a body, it cannot be split.
[[nodiscard]] constexpr std::size_t header_frame_size(ByteView properties) {
  return frame_overhead + 12 + properties.size();
}

/// Appends the header frame and as many body frames as `frame_size_max` requires.
void write_content(Buffer& out, std::uint16_t channel, ByteView properties, ByteView body,
                   std::size_t frame_size_max);

}  // namespace koine::amqp09
