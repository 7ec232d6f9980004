#pragma once

#include <memory>

#include "journal/file/store.h"

namespace koine {

/// Writes batches as frames, past the page cache, and syncs them. Blocks.
class FrameWriter {
 public:
  explicit FrameWriter(const Store& store);

  /// Requires: `at` starts a block, and the segments that the frame reaches exist.
  Result<void> write(Epoch epoch, Position at, const Batch& batch);

 private:
  Io<void> write_and_sync(ByteView header, const Batch& batch);
  Io<void> stage(ByteView bytes);
  Io<void> write_staged();

  Store store_;
  BlockBuffer staging_;
  std::size_t staged_ = 0;
  /// Where the staged bytes go.
  Position position_ = 0;
  std::unique_ptr<File> file_;
  SegmentId file_segment_ = 0;
  bool file_unsynced_ = false;
};

}  // namespace koine
