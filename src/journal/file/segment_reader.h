#pragma once

#include <memory>
#include <span>

#include "journal/file/store.h"

namespace koine {

/// Reads by position, across segments. Blocks.
class SegmentReader {
 public:
  /// Segments from `direct_from` on are read past the page cache: they may still be written, and
  /// those writes do not go through it.
  SegmentReader(const Store& store, SegmentId direct_from)
      : store_(store), direct_from_(direct_from) {}

  Io<void> read(Position position, std::span<char> into);
  /// Gives zeros for the blocks that are lost for good, and fails only for a reason that may pass.
  Io<void> read_what_is_left(Position position, std::span<char> into);

  /// Fills `read.bytes` or sets `read.failure`. Extents that lie close together share a call.
  /// With `may_run_ahead`, the kernel may be asked for a whole segment more.
  void read(Read& read, bool may_run_ahead = false);

 private:
  Io<void> read_in_segment(Position position, std::span<char> into);
  void expect_sequel(std::span<const Extent> extents, std::size_t total) const;
  Io<void> read_together(std::span<const Extent> extents, Buffer& out);

  Store store_;
  SegmentId direct_from_;
  std::unique_ptr<File> file_;
  SegmentId file_segment_ = 0;
  BlockBuffer aligned_{0};
  Buffer span_;
};

}  // namespace koine
