#include "journal/file/format.h"

#include <fmt/core.h>

#include <array>

#include "base/byte_reader.h"
#include "base/packing/crc32c.h"
#include "base/text.h"

namespace koine::file_format {
namespace {

constexpr ByteView file_magic = "KOINE\r\n";
constexpr ByteView frame_magic = "KFRM";
constexpr std::size_t crc_size = sizeof(std::uint32_t);
/// Every version keeps the magic, the version and this checksum in place.
constexpr std::size_t file_header_size = 128;

std::uint32_t frame_crc(ByteView fields, const Identity& identity, Position at) {
  std::array<char, 16> place{};
  store_big_endian(place.data(), identity.store_id);
  store_big_endian(place.data() + 8, at);
  return crc32c(fields, crc32c({place.data(), place.size()}));
}

}  // namespace

std::string encode(const FileHeader& header) {
  Buffer fields;
  fields.append(file_magic);
  fields.put(static_cast<std::uint8_t>(header.kind));
  fields.put(version);
  fields.put(header.identity.store_id);
  fields.put(header.identity.segment_size);
  fields.put(header.number);
  fields.put(header.epoch);
  fields.put(header.content_size);
  fields.put(header.content_crc);
  std::string block(fields.view());
  block.resize(block_size);
  constexpr std::size_t covered = file_header_size - crc_size;
  store_big_endian(block.data() + covered, crc32c({block.data(), covered}));
  return block;
}

Result<FileHeader, HeaderFault> read_header(File& file, FileKind kind) {
  BlockBuffer block(block_size);
  if (!file.read(0, {block.data(), block_size})) return HeaderFault::Damaged;
  const ByteView covered(block.data(), file_header_size - crc_size);
  ByteReader reader(covered);
  if (crc32c(covered) != load_big_endian<std::uint32_t>(block.data() + covered.size()) ||
      reader.take(file_magic.size()) != file_magic ||
      reader.get<std::uint8_t>() != static_cast<std::uint8_t>(kind)) {
    return HeaderFault::Damaged;
  }
  if (reader.get<std::uint32_t>() > version) return HeaderFault::NewerVersion;
  return FileHeader{.kind = kind,
                    .identity = {reader.get<std::uint64_t>(), reader.get<std::uint64_t>()},
                    .number = reader.get<std::uint64_t>(),
                    .epoch = reader.get<Epoch>(),
                    .content_size = reader.get<std::uint64_t>(),
                    .content_crc = reader.get<std::uint32_t>()};
}

std::string encode(const FrameHeader& header, const Identity& identity, Position at) {
  Buffer fields;
  fields.append(frame_magic);
  fields.put(header.epoch);
  fields.put(header.payloads_size);
  fields.put(header.records_size);
  fields.put(header.payloads_crc);
  fields.put(header.records_crc);
  fields.put(frame_crc(fields.view(), identity, at));
  return std::string(fields.view());
}

std::optional<FrameHeader> decode_frame_header(ByteView bytes, const Identity& identity,
                                               Position at) {
  ByteReader reader(bytes);
  if (reader.take(frame_magic.size()) != frame_magic) return std::nullopt;
  const FrameHeader header{.epoch = reader.get<Epoch>(),
                           .payloads_size = reader.get<std::uint32_t>(),
                           .records_size = reader.get<std::uint32_t>(),
                           .payloads_crc = reader.get<std::uint32_t>(),
                           .records_crc = reader.get<std::uint32_t>()};
  const auto crc = reader.get<std::uint32_t>();
  if (!reader.ok() ||
      crc != frame_crc(bytes.substr(0, FrameHeader::size - crc_size), identity, at)) {
    return std::nullopt;
  }
  return header;
}

std::string segment_name(SegmentId segment) { return fmt::format("{:012}.segment", segment); }

std::optional<SegmentId> parse_segment_name(std::string_view name) {
  const auto segment = parse_integer<SegmentId>(name.substr(0, name.find('.')));
  if (!segment || name != segment_name(*segment)) return std::nullopt;
  return segment;
}

std::string checkpoint_name(std::size_t slot) { return fmt::format("checkpoint-{}", slot); }

}  // namespace koine::file_format
