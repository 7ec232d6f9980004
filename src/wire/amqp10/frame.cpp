#include "wire/amqp10/frame.h"

namespace koine::amqp10 {

std::variant<NeedMore, Frame, Malformed> parse_frame(ByteView input, std::size_t size_max) {
  if (input.size() < frame_header_size) return NeedMore{};
  Frame frame{.size = load_big_endian<std::uint32_t>(input.data()),
              .type = static_cast<FrameType>(input[5]),
              .channel = load_big_endian<std::uint16_t>(input.data() + 6)};
  const std::size_t body_start = std::size_t{4} * static_cast<std::uint8_t>(input[4]);
  if (frame.size > size_max) return Malformed{"a frame is larger than max-frame-size"};
  if (body_start < frame_header_size || body_start > frame.size) {
    return Malformed{"a frame's size or data offset is impossible"};
  }
  if (frame.type > FrameType::Sasl) return Malformed{"a frame is of an unknown type"};
  if (input.size() < frame.size) return NeedMore{};
  frame.payload = input.substr(body_start, frame.size - body_start);
  if (!frame.payload.empty() &&
      (!take_item(frame.payload, frame.performative) || !frame.performative.is_list())) {
    return Malformed{"a frame does not start with a performative"};
  }
  return frame;
}

}  // namespace koine::amqp10
