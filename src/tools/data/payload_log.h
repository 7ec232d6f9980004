#pragma once

#include "core/index_page.h"
#include "core/stored_message.h"
#include "journal/file/frame_writer.h"

namespace koine::data {

/// Fills a new store with messages, and then seals it with the checkpoint that gives them meaning.
class PayloadLog {
 public:
  /// Requires: nothing has been written to `store`.
  explicit PayloadLog(const Store& store);

  Result<Entry> add(const StoredMessage& message);
  /// All is durable when it returns.
  Result<void> seal(Epoch epoch, const CheckpointPieces& checkpoint);

 private:
  Result<void> write_batch();

  Store store_;
  FrameWriter writer_;
  Batch batch_;
  Position end_;
  SegmentId next_segment_ = Store::guard_segments + 1;
};

}  // namespace koine::data
