#include "wire/kafka/record_batch.h"

#include <algorithm>
#include <array>
#include <bit>

#include "base/packing/crc32c.h"

namespace koine::kafka {
namespace {

constexpr std::int8_t batch_magic = 2;
/// The base offset and the length, which the length does not count.
constexpr std::size_t batch_prefix_size = 12;
constexpr std::size_t checksummed_from = 21;
constexpr std::uint16_t codec_bits = 0x07;
constexpr std::uint16_t append_time_bit = 0x08;

/// Timestamps are the clients' own, and may be any number.
std::int64_t wrapping_sum(std::int64_t left, std::uint64_t right) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(left) + right);
}

std::size_t size_of_varint(std::uint64_t number) { return (std::bit_width(number | 1U) + 6) / 7; }

std::size_t size_of_part(std::optional<ByteView> part) {
  return part ? size_of_varint(2 * part->size()) + part->size() : 1;
}

Result<ByteView, BatchFlaw> plain_records(const Batch& batch, Decompressor& decompressor,
                                          std::size_t size_max) {
  constexpr std::array packings{Packing::Gzip, Packing::Snappy, Packing::Lz4Frame, Packing::Zstd};
  constexpr BatchFlaw too_large{ErrorCode::MessageTooLarge,
                                "The batch, uncompressed, is above the broker's limit."};
  const std::size_t number = batch.attributes & codec_bits;
  if (number > packings.size()) {
    return BatchFlaw{ErrorCode::UnsupportedCompressionType, "The batch's codec is unknown."};
  }
  if (batch.records.size() > size_max) return too_large;
  if (number == 0) return batch.records;
  const auto expanded = decompressor.expand(packings.at(number - 1), batch.records, size_max);
  if (expanded) return *expanded;
  if (expanded.error() == ContentError::TooLarge) return too_large;
  return BatchFlaw{ErrorCode::InvalidRecord, "The batch cannot be decompressed."};
}

}  // namespace

Result<Batch, BatchFlaw> take_batch(ByteView& bytes) {
  ByteReader outer(bytes);
  Batch batch{.base_offset = outer.get<std::int64_t>()};
  ByteReader reader(outer.take(outer.get<std::uint32_t>()));
  reader.get<std::int32_t>();  // The leader's epoch.
  if (reader.get<std::int8_t>() != batch_magic && reader.ok()) {
    return BatchFlaw{ErrorCode::InvalidRecord, "Only record batches of magic 2 are accepted."};
  }
  const auto checksum = reader.get<std::uint32_t>();
  const ByteView checksummed = reader.rest();
  batch.attributes = reader.get<std::uint16_t>();
  batch.last_offset_delta = reader.get<std::int32_t>();
  batch.base_timestamp = reader.get<std::int64_t>();
  batch.max_timestamp = reader.get<std::int64_t>();
  batch.origin = {reader.get<std::int64_t>(), reader.get<std::int16_t>(),
                  reader.get<std::int32_t>()};
  batch.count = reader.get<std::int32_t>();
  batch.records = reader.rest();
  if (!reader.ok()) return BatchFlaw{ErrorCode::InvalidRecord, "The record batch is cut short."};
  if (crc32c(checksummed) != checksum) {
    return BatchFlaw{ErrorCode::CorruptMessage, "The record batch's checksum is wrong."};
  }
  bytes = outer.rest();
  return batch;
}

Result<void, BatchFlaw> unpack(const Batch& batch, Decompressor& decompressor, std::size_t size_max,
                               std::vector<NumberedRecord>& records) {
  constexpr BatchFlaw malformed{ErrorCode::InvalidRecord,
                                "A record is malformed, or has more than 4096 headers."};
  records.clear();
  if (static_cast<std::uint32_t>(batch.count) > records_per_batch_max) {
    return BatchFlaw{ErrorCode::MessageTooLarge, "A batch may have 262144 records."};
  }
  const Result<ByteView, BatchFlaw> plain = plain_records(batch, decompressor, size_max);
  KOINE_TRY(plain);
  const bool has_append_time = (batch.attributes & append_time_bit) != 0;
  ByteReader all(*plain);
  for (std::int32_t index = 0; index < batch.count; ++index) {
    ByteReader reader(get_part(all).value_or(""));
    reader.get<std::int8_t>();  // Attributes, of which there are none.
    const std::int64_t created = wrapping_sum(batch.base_timestamp, get_zigzag(reader));
    const std::int64_t offset = wrapping_sum(batch.base_offset, get_zigzag(reader));
    const Record record{has_append_time ? batch.max_timestamp : created, has_append_time,
                        get_part(reader), get_part(reader), reader.rest()};
    if (!are_sound_headers(record.headers)) return malformed;
    records.push_back({offset, record});
  }
  if (!all.at_end()) return malformed;
  return {};
}

std::size_t BatchWriter::size_with(const Record& record) const {
  // Its size, its attributes and two deltas.
  constexpr std::size_t framing_size_max = 21;
  const bool needs_header = !start_ || record.has_append_time;
  return (needs_header ? batch_header_size : 0) + framing_size_max + size_of_part(record.key) +
         size_of_part(record.value) + record.headers.size();
}

bool BatchWriter::may_join(std::int64_t offset, const Record& record) const {
  if (!start_ || offset - batch_.base_offset > INT32_MAX) return false;
  if (batch_.attributes == 0) return !record.has_append_time;
  return record.has_append_time && record.timestamp == batch_.max_timestamp;
}

void BatchWriter::add(std::int64_t offset, const Record& record) {
  if (!may_join(offset, record)) open(offset, record);
  const std::uint64_t time_delta = to_zigzag(
      wrapping_sum(record.timestamp, 0 - static_cast<std::uint64_t>(batch_.base_timestamp)));
  const std::uint64_t offset_delta = to_zigzag(offset - batch_.base_offset);
  out_.put_varint(2 *
                  (1 + size_of_varint(time_delta) + size_of_varint(offset_delta) +
                   size_of_part(record.key) + size_of_part(record.value) + record.headers.size()));
  out_.put<std::int8_t>(0);
  out_.put_varint(time_delta);
  out_.put_varint(offset_delta);
  put_part(out_, record.key);
  put_part(out_, record.value);
  out_.append(record.headers);
  ++batch_.count;
  batch_.last_offset_delta = static_cast<std::int32_t>(offset - batch_.base_offset);
  batch_.max_timestamp = std::max(batch_.max_timestamp, record.timestamp);
}

void BatchWriter::finish(std::int64_t first, std::int64_t end) {
  if (end <= first) return;
  if (!start_ || end - 1 - batch_.base_offset > INT32_MAX) open(end - 1, {});
  batch_.last_offset_delta = static_cast<std::int32_t>(end - 1 - batch_.base_offset);
  close();
}

void BatchWriter::open(std::int64_t offset, const Record& record) {
  if (start_) close();
  start_ = out_.size();
  out_.extend(batch_header_size);
  batch_ = {.base_offset = offset,
            .attributes = record.has_append_time ? append_time_bit : std::uint16_t{0},
            .base_timestamp = record.timestamp,
            .max_timestamp = record.timestamp,
            .origin = std::exchange(origin_, {})};
}

void BatchWriter::close() {
  const std::size_t start = std::exchange(start_, std::nullopt).value_or(0);
  char* at = out_.data() + start;
  const auto store = [&at](auto... numbers) {
    ((store_big_endian(at, numbers), at += sizeof numbers), ...);
  };
  store(batch_.base_offset, static_cast<std::int32_t>(out_.size() - start - batch_prefix_size),
        std::int32_t{-1}, batch_magic);
  char* const checksum = std::exchange(at, at + 4);
  store(batch_.attributes, batch_.last_offset_delta, batch_.base_timestamp, batch_.max_timestamp,
        batch_.origin.producer_id, batch_.origin.epoch, batch_.origin.first_sequence, batch_.count);
  store_big_endian(checksum, crc32c(out_.view().substr(start + checksummed_from)));
}

}  // namespace koine::kafka
