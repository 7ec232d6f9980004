#include "journal/file/frame_writer.h"

#include <algorithm>

#include "base/packing/crc32c.h"

namespace koine {

FrameWriter::FrameWriter(const Store& store)
    : store_(store), staging_(std::min(store.segment_size(), mebibyte)) {}

Result<void> FrameWriter::write(Epoch epoch, Position at, const Batch& batch) {
  const file_format::FrameHeader header{
      .epoch = epoch,
      .payloads_size = static_cast<std::uint32_t>(batch.payloads.size()),
      .records_size = static_cast<std::uint32_t>(batch.records.size()),
      .payloads_crc = crc32c(batch.payloads.view()),
      .records_crc = crc32c(batch.records.view())};
  position_ = at;
  const Io<void> written = write_and_sync(encode(header, store_.identity(), at), batch);
  if (written) return {};
  return store_.disk().failure("write", file_format::segment_name(file_segment_), written.error());
}

Io<void> FrameWriter::write_and_sync(ByteView header, const Batch& batch) {
  KOINE_TRY(stage(header));
  KOINE_TRY(stage(batch.payloads.view()));
  KOINE_TRY(stage(batch.records.view()));
  // The padding keeps the next frame out of this one's blocks, so tearing it cannot hurt this one.
  std::fill(staging_.data() + staged_, staging_.data() + block_ceiling(staged_), 0);
  staged_ = block_ceiling(staged_);
  KOINE_TRY(write_staged());
  file_unsynced_ = false;
  return file_->sync();
}

Io<void> FrameWriter::stage(ByteView bytes) {
  while (!bytes.empty()) {
    const std::size_t count = bytes.copy(staging_.data() + staged_, staging_.size() - staged_);
    staged_ += count;
    bytes.remove_prefix(count);
    if (staged_ == staging_.size()) KOINE_TRY(write_staged());
  }
  return {};
}

Io<void> FrameWriter::write_staged() {
  ByteView bytes(staging_.data(), std::exchange(staged_, 0));
  while (!bytes.empty()) {
    const SegmentId segment = store_.segment_of(position_);
    if (!file_ || segment != file_segment_) {
      if (file_unsynced_) KOINE_TRY(file_->sync());
      // Closing first leaves a descriptor for the next file, however few the process has.
      file_.reset();
      file_segment_ = segment;
      auto opened = store_.disk().open(file_format::segment_name(segment), Disk::Mode::WriteDirect);
      KOINE_TRY(opened);
      file_ = std::move(*opened);
    }
    const ByteView piece = bytes.substr(0, store_.start_of(segment + 1) - position_);
    file_unsynced_ = true;
    KOINE_TRY(file_->write(store_.file_offset_of(position_), piece));
    position_ += piece.size();
    bytes.remove_prefix(piece.size());
  }
  return {};
}

}  // namespace koine
