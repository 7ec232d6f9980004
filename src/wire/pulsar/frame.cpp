#include "wire/pulsar/frame.h"

#include "base/byte_reader.h"
#include "base/packing/crc32c.h"

namespace koine::pulsar {
namespace {

constexpr ByteView checksum_magic = "\x0e\x01";

struct TypeOnly {
  std::uint32_t type = 0;
  void fields(auto& io) { io(1, type); }
};

struct CommandOnly {
  std::uint32_t type = 0;
  ByteView command;
  void fields(auto& io) { io(type, command); }
};

}  // namespace

std::optional<Frame> parse_frame(ByteView bytes) {
  ByteReader reader(bytes);
  const ByteView base = reader.take(reader.get<std::uint32_t>());
  TypeOnly first;
  if (!decode(base, first) || first.type <= 1) return std::nullopt;
  CommandOnly second{first.type};
  if (!decode(base, second)) return std::nullopt;
  return Frame{first.type, second.command, reader.rest()};
}

Result<Content, ContentFlaw> parse_content(ByteView rest) {
  ByteReader reader(rest);
  if (rest.starts_with(checksum_magic)) {
    reader.take(checksum_magic.size());
    const auto checksum = reader.get<std::uint32_t>();
    if (reader.ok() && checksum != crc32c(reader.rest())) return ContentFlaw::WrongChecksum;
  }
  const Content content{reader.take(reader.get<std::uint32_t>()), reader.rest()};
  if (!reader.ok()) return ContentFlaw::Malformed;
  return content;
}

void FrameWriter::finish(Buffer& out, const std::optional<Content>& content) {
  const std::size_t start = out.size();
  out.put<std::uint32_t>(0);
  out.put(static_cast<std::uint32_t>(command_.size()));
  out.append(command_);
  if (content) {
    out.append(checksum_magic);
    out.put<std::uint32_t>(0);
    const std::size_t checked = out.size();
    out.put(static_cast<std::uint32_t>(content->metadata.size()));
    out.append(content->metadata);
    out.append(content->payload);
    store_big_endian(out.data() + checked - 4, crc32c(out.view().substr(checked)));
  }
  store_big_endian(out.data() + start, static_cast<std::uint32_t>(out.size() - start - 4));
  if (command_.capacity() > 64 * kibibyte) std::string().swap(command_);
}

}  // namespace koine::pulsar
