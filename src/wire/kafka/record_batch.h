#pragma once

#include <vector>

#include "base/packing/decompressor.h"
#include "wire/kafka/error_code.h"
#include "wire/kafka/record.h"

namespace koine::kafka {

inline constexpr std::size_t batch_header_size = 61;
inline constexpr std::size_t records_per_batch_max = 256 * kibibyte;

struct BatchFlaw {
  ErrorCode code{};
  /// Static text.
  std::string_view reason;
};

/// Who sent a batch, if the producer is idempotent.
struct BatchOrigin {
  std::int64_t producer_id = -1;
  std::int16_t epoch = -1;
  std::int32_t first_sequence = -1;
};

/// A record batch of magic 2 whose checksum is right. Its views are borrowed.
struct Batch {
  std::int64_t base_offset = 0;
  std::uint16_t attributes = 0;
  std::int32_t last_offset_delta = 0;
  std::int64_t base_timestamp = 0;
  std::int64_t max_timestamp = 0;
  BatchOrigin origin;
  std::int32_t count = 0;
  /// Still compressed, if they were.
  ByteView records;

  [[nodiscard]] bool is_part_of_transaction() const { return (attributes & 0x30U) != 0; }
};

/// Removes the first batch of `bytes`, which may hold any bytes at all.
[[nodiscard]] Result<Batch, BatchFlaw> take_batch(ByteView& bytes);

struct NumberedRecord {
  std::int64_t offset = 0;
  Record record;
};

/// Replaces `records` with those of `batch`, which may take `size_max` bytes once decompressed.
/// They last until the decompressor's next call.
Result<void, BatchFlaw> unpack(const Batch& batch, Decompressor& decompressor, std::size_t size_max,
                               std::vector<NumberedRecord>& records);

/// Appends records as uncompressed batches, as few as their timestamps allow.
class BatchWriter {
 public:
  /// The first batch is sent as coming from `origin`.
  explicit BatchWriter(Buffer& out, BatchOrigin origin = {}) : out_(out), origin_(origin) {}

  /// At least as much as `add` would append.
  [[nodiscard]] std::size_t size_with(const Record& record) const;
  /// Requires: offsets rise.
  void add(std::int64_t offset, const Record& record);
  /// Ends the last batch. A reader that began at `first` then goes on at `end`, even if the
  /// offsets before that have no records.
  void finish(std::int64_t first, std::int64_t end);

 private:
  [[nodiscard]] bool may_join(std::int64_t offset, const Record& record) const;
  void open(std::int64_t offset, const Record& record);
  void close();

  Buffer& out_;
  BatchOrigin origin_;
  /// Where the open batch starts in the buffer.
  std::optional<std::size_t> start_;
  Batch batch_;
};

}  // namespace koine::kafka
