#include "wire/pulsar/unpacker.h"

#include <array>

#include "base/byte_reader.h"

namespace koine::pulsar {
namespace {

constexpr std::string_view too_large =
    "The message or the batch, uncompressed, is above the broker's limit.";
constexpr std::string_view malformed_batch = "The batch is malformed.";

}  // namespace

Result<void, std::string_view> Unpacker::unpack(Metadata& metadata, ByteView payload,
                                                std::size_t size_max) {
  constexpr std::array packings{Packing::Lz4Block, Packing::FlushedZlib, Packing::Zstd,
                                Packing::Snappy};
  singles_.clear();
  heads_.clear();
  if (payload.size() > size_max) return too_large;
  if (!metadata.encryption_keys.empty()) return add(metadata, payload, size_max);

  const auto codec = static_cast<std::size_t>(
      std::exchange(metadata.compression, std::nullopt).value_or(Compression::None));
  if (codec > packings.size()) return std::string_view("The compression is unknown.");
  if (codec > 0) {
    const std::size_t size = metadata.uncompressed_size.value_or(0);
    if (size > size_max) return too_large;
    const auto expanded =
        size == 0 ? ByteView() : decompressor_.expand(packings.at(codec - 1), payload, size);
    if (!expanded || expanded->size() != size)
      return std::string_view("The payload cannot be decompressed.");
    payload = *expanded;
  }
  metadata.uuid.reset();
  metadata.chunk_count = metadata.chunk_index = metadata.whole_size = std::nullopt;
  if (const auto count = std::exchange(metadata.batch_size, std::nullopt))
    return split(metadata, *count, payload, size_max);
  metadata.uncompressed_size = payload.size();
  return add(metadata, payload, size_max);
}

Result<void, std::string_view> Unpacker::split(Metadata& metadata, std::size_t count,
                                               ByteView payload, std::size_t size_max) {
  if (count == 0 || count > batch_size_max)
    return std::string_view("A batch has 1 to 262144 messages.");
  const std::uint64_t first_sequence_id = metadata.sequence_id;
  ByteReader reader(payload);
  for (std::size_t index = 0; index < count; ++index) {
    if (!decode_afresh(reader.take(reader.get<std::uint32_t>()), member_)) return malformed_batch;
    const ByteView body = reader.take(member_.payload_size);
    if (!reader.ok()) return malformed_batch;
    metadata.properties.swap(member_.properties);
    metadata.partition_key = member_.partition_key;
    metadata.is_key_base64 = member_.is_key_base64;
    metadata.is_key_null = member_.is_key_null;
    metadata.ordering_key = member_.ordering_key;
    metadata.event_time = member_.event_time;
    metadata.is_null = member_.is_null;
    metadata.sequence_id = member_.sequence_id.value_or(first_sequence_id + index);
    metadata.uncompressed_size = member_.payload_size;
    KOINE_TRY(add(metadata, body, size_max));
  }
  return reader.at_end() ? Result<void, std::string_view>() : malformed_batch;
}

Result<void, std::string_view> Unpacker::add(Metadata& metadata, ByteView body,
                                             std::size_t size_max) {
  const ByteView head = encode(head_, metadata);
  total_head_size_ += head.size();
  if (head.size() > head_size_max || metadata.properties.size() > properties_max) {
    return std::string_view("A message may have 4096 properties, and 1 MiB of metadata.");
  }
  // Each member repeats the batch's own fields.
  if (heads_.size() + head.size() > size_max) return too_large;
  heads_.append(head);
  const bool has_own = metadata.ordering_key.has_value();
  singles_.push_back({head.size(), body,
                      has_own ? *metadata.ordering_key : metadata.partition_key.value_or(""),
                      !has_own && metadata.is_key_base64 == true});
  return {};
}

void Unpacker::trim() {
  decompressor_.trim();
  heads_.reset(256 * kibibyte);
}

}  // namespace koine::pulsar
