#include "tools/data/payload_log.h"

#include "journal/file/checkpoint_file.h"

namespace koine::data {

using file_format::FrameHeader;

// The log has no records, so it starts past segment 0, which is then removed. Otherwise a store
// that lost both checkpoints would replay as a sound and empty one.
PayloadLog::PayloadLog(const Store& store)
    : store_(store), writer_(store), end_(store.start_of(1)) {}

Result<Entry> PayloadLog::add(const StoredMessage& message) {
  if (batch_.size() >= 4 * mebibyte) KOINE_TRY(write_batch());
  const std::size_t before = batch_.payloads.size();
  const Position position = end_ + FrameHeader::size + before;
  write_stored(batch_.payloads, message, position);
  return Entry{position, static_cast<std::uint32_t>(batch_.payloads.size() - before),
               static_cast<std::uint32_t>(message.raw.body.size())};
}

Result<void> PayloadLog::seal(Epoch epoch, const CheckpointPieces& checkpoint) {
  KOINE_TRY(write_batch());
  const std::string first = file_format::segment_name(0);
  if (const Io<void> removed = store_.disk().remove(first); !removed) {
    return store_.disk().failure("remove", first, removed.error());
  }
  for (std::size_t slot = 0; slot < checkpoint_slots; ++slot) {
    KOINE_TRY(write_checkpoint(store_, slot, end_ + FrameHeader::size, epoch, checkpoint));
  }
  return {};
}

Result<void> PayloadLog::write_batch() {
  const Position end = block_ceiling(end_ + FrameHeader::size + batch_.size());
  while (next_segment_ <= store_.segment_of(end) + Store::guard_segments) {
    KOINE_TRY(store_.prepare_segment(next_segment_++, std::nullopt));
  }
  KOINE_TRY(writer_.write(0, end_, batch_));
  end_ = end;
  batch_.payloads.clear();
  return {};
}

}  // namespace koine::data
