#pragma once

#include <variant>

#include "wire/amqp10/item.h"
#include "wire/amqp10/writer.h"

namespace koine::amqp10 {

inline constexpr ByteView amqp_header{"AMQP\0\1\0\0", 8};
inline constexpr ByteView sasl_header{"AMQP\3\1\0\0", 8};
inline constexpr ByteView empty_frame{"\0\0\0\x08\2\0\0\0", 8};
inline constexpr std::size_t frame_header_size = 8;
/// Every peer takes frames of this size.
inline constexpr std::uint32_t frame_size_min = 512;

enum class FrameType : std::uint8_t { Amqp, Sasl };

/// Its views point into the input.
struct Frame {
  std::size_t size = 0;
  FrameType type{};
  std::uint16_t channel = 0;
  /// Null in a frame that only keeps the connection alive.
  Item performative;
  ByteView payload;
};

struct NeedMore {};

struct Malformed {
  /// Static text.
  std::string_view reason;
};

/// Decodes the first frame of `input`, which may hold any bytes at all. An oversized frame is
/// refused from its header alone.
[[nodiscard]] std::variant<NeedMore, Frame, Malformed> parse_frame(ByteView input,
                                                                   std::size_t size_max);

/// Starts a frame, to which a payload may be appended. Gives what `finish_frame` needs.
template <Composite T>
[[nodiscard]] std::size_t begin_frame(Buffer& out, std::uint16_t channel, const T& performative) {
  const std::size_t start = out.size();
  out.append(empty_frame.substr(0, 5));
  out.put(static_cast<std::uint8_t>(T::descriptor >= Descriptor::SaslMechanisms ? FrameType::Sasl
                                                                                : FrameType::Amqp));
  out.put(channel);
  Writer(out).put(performative);
  return start;
}

inline void finish_frame(Buffer& out, std::size_t start) {
  store_big_endian(out.data() + start, static_cast<std::uint32_t>(out.size() - start));
}

template <Composite T>
void write_frame(Buffer& out, std::uint16_t channel, const T& performative) {
  finish_frame(out, begin_frame(out, channel, performative));
}

}  // namespace koine::amqp10
