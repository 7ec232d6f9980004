#pragma once

#include "journal/file/store.h"

namespace koine {

/// Serves a journal's reads, and chooses which go through the page cache. A backlog comes from the
/// disk, and on a fast one, filling that cache costs several times what reading it again does.
/// Blocks. One thread uses it at a time.
class PayloadReader {
 public:
  explicit PayloadReader(const Store& store) : store_(store) {}

  /// Segments from `open_segment` on may still be written.
  void read(Read& read, SegmentId open_segment);

 private:
  [[nodiscard]] bool should_read_directly();

  Store store_;
  /// Rises with each slow direct read and falls with each fast one, so one stall changes nothing.
  int slowness_ = 0;
  std::uint64_t cached_count_ = 0;
};

}  // namespace koine
