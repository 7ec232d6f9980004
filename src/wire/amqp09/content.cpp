#include "wire/amqp09/content.h"

#include "base/byte_reader.h"

namespace koine::amqp09 {

std::optional<ContentHeader> parse_content_header(ByteView payload) {
  ByteReader reader(payload);
  ContentHeader header;
  header.class_id = reader.get<std::uint16_t>();
  reader.get<std::uint16_t>();  // The weight, which is unused.
  header.body_size = reader.get<std::uint64_t>();
  header.properties = reader.rest();
  if (!reader.ok()) return std::nullopt;
  return header;
}

void write_content(Buffer& out, std::uint16_t channel, ByteView properties, ByteView body,
                   std::size_t frame_size_max) {
  const std::size_t piece_size_max = frame_size_max - frame_overhead;
  if (body.size() > piece_size_max) {
    const std::size_t pieces = (body.size() / piece_size_max) + 1;
    out.reserve(header_frame_size(properties) + body.size() + (pieces * frame_overhead));
  }
  write_frame(out, FrameType::Header, channel, [&] {
    out.put(std::uint32_t{basic_class} << 16);
    out.put(std::uint64_t{body.size()});
    out.append(properties);
  });
  while (!body.empty()) {
    const ByteView piece = body.substr(0, piece_size_max);
    write_frame(out, FrameType::Body, channel, [&] { out.append(piece); });
    body.remove_prefix(piece.size());
  }
}

}  // namespace koine::amqp09
