#pragma once

#include <memory>
#include <span>

#include "journal/file/store.h"

namespace koine {

/// Reads by position, across segments. Blocks.
class SegmentReader {
 public:
  /// Segments from `direct_from` on are read past the page cache. Requires: that includes all that
  /// may still be written, because those writes do not go through it.
  SegmentReader(const Store& store, SegmentId direct_from)
      : store_(store), direct_from_(direct_from) {}

  Io<void> read(Position position, std::span<char> into);
  /// Gives zeros for the blocks that are lost for good, and fails only for a reason that may pass.
  Io<void> read_what_is_left(Position position, std::span<char> into);

  /// Fills `read.bytes` or sets `read.failure`. Extents that lie close together share a call.
  void read(Read& read);

 private:
  Io<void> read_in_segment(Position position, std::span<char> into);

  Io<void> read_together(std::span<const Extent> extents, Buffer& out);
  /// Whole blocks, with no copy. Requires: `out` is empty, as it stays after a failure.
  Io<void> read_in_place(Extent extent, Buffer& out);

  Store store_;
  SegmentId direct_from_;
  std::unique_ptr<File> file_;
  SegmentId file_segment_ = 0;
  BlockBuffer aligned_{0};
  Buffer span_;
};

}  // namespace koine
