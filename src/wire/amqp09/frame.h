#pragma once

#include <cstdint>
#include <string_view>
#include <variant>

#include "base/buffer.h"
#include "base/bytes.h"

namespace koine::amqp09 {

inline constexpr ByteView protocol_header{"AMQP\x00\x00\x09\x01", 8};
inline constexpr ByteView heartbeat_frame{"\x08\x00\x00\x00\x00\x00\x00\xce", 8};

inline constexpr std::size_t frame_header_size = 7;
inline constexpr std::size_t frame_overhead = frame_header_size + 1;
/// The smallest frame-max that a peer may ask for.
inline constexpr std::uint32_t frame_size_min = 4096;
inline constexpr char frame_end = '\xce';

enum class FrameType : std::uint8_t { Method = 1, Header = 2, Body = 3, Heartbeat = 8 };

struct Frame {
  FrameType type{};
  std::uint16_t channel = 0;
  /// Points into the parsed input.
  ByteView payload;

  /// How much input the frame took.
  [[nodiscard]] std::size_t size() const { return payload.size() + frame_overhead; }
};

struct NeedMore {};

struct Malformed {
  enum class Kind : std::uint8_t { UnknownType, TooLarge, BadEnd };
  Kind kind{};
  std::uint8_t type = 0;
  std::uint32_t payload_size = 0;
};

/// Decodes the first frame of `input`, which may hold any bytes at all. Never allocates.
/// An oversized frame is refused from its header alone, before its payload is buffered.
[[nodiscard]] inline std::variant<NeedMore, Frame, Malformed> parse_frame(
    ByteView input, std::size_t frame_size_max) noexcept {
  if (input.size() < frame_header_size) return NeedMore{};
  const auto type = static_cast<std::uint8_t>(input[0]);
  const auto size = load_big_endian<std::uint32_t>(input.data() + 3);
  if ((type < 1 || type > 3) && type != 8)
    return Malformed{Malformed::Kind::UnknownType, type, size};
  if (size + frame_overhead > frame_size_max)
    return Malformed{Malformed::Kind::TooLarge, type, size};
  if (input.size() < size + frame_overhead) return NeedMore{};
  if (input[frame_header_size + size] != frame_end) {
    return Malformed{Malformed::Kind::BadEnd, type, size};
  }
  return std::variant<NeedMore, Frame, Malformed>(std::in_place_type<Frame>,
                                                  static_cast<FrameType>(type),
                                                  load_big_endian<std::uint16_t>(input.data() + 1),
                                                  ByteView(input.data() + frame_header_size, size));
}

/// Appends a frame whose payload is whatever `write_payload()` appends to `out`.
template <typename WritePayload>
void write_frame(Buffer& out, FrameType type, std::uint16_t channel, WritePayload write_payload) {
  char* const header = out.extend(frame_header_size);
  header[0] = static_cast<char>(type);
  store_big_endian(header + 1, channel);
  const std::size_t start = out.size();
  write_payload();
  store_big_endian(out.data() + start - 4, static_cast<std::uint32_t>(out.size() - start));
  out.put(frame_end);
}

}  // namespace koine::amqp09
