#pragma once

#include <deque>
#include <map>

#include "core/index_page.h"

namespace koine {

/// How many bytes would have to be copied to empty each segment. A message counts in full for each
/// segment that it touches, and once for each partition that holds it.
class SegmentUse {
 public:
  explicit SegmentUse(std::size_t segment_size) : segment_size_(segment_size) {}

  void add(Extent extent) { adjust(extent, 1); }
  void remove(Extent extent) {
    adjust(extent, -1);
    ++removals_;
  }

  /// Removes a page's live entries later, in `sweep`, so that dropping a huge queue is quick.
  void retire(IndexPage page) { retired_.push_back(std::move(page)); }
  [[nodiscard]] bool needs_sweep() const { return !retired_.empty(); }
  void sweep(std::size_t pages_max);

  [[nodiscard]] std::uint64_t live_bytes(SegmentId segment) const;
  /// The segments that have live bytes.
  [[nodiscard]] std::vector<SegmentId> segments() const;
  /// Changes whenever a segment has become emptier.
  [[nodiscard]] std::uint64_t removals() const { return removals_; }

  /// Requires: the segment has no live bytes.
  void forget(SegmentId segment);

 private:
  /// The segment of the last addition, or of the last removal.
  struct Recent {
    Position first = 0;
    Position end = 0;
    std::int64_t* bytes = nullptr;
  };

  void adjust(Extent extent, std::int64_t sign) {
    Recent& recent = sign > 0 ? added_ : removed_;
    if (extent.position >= recent.first && extent.end() <= recent.end && recent.bytes != nullptr) {
      *recent.bytes += sign * extent.size;
    } else {
      adjust_elsewhere(extent, sign, recent);
    }
  }
  void adjust_elsewhere(Extent extent, std::int64_t sign, Recent& recent);

  std::size_t segment_size_;
  std::map<SegmentId, std::int64_t> bytes_;
  Recent added_;
  Recent removed_;
  std::uint64_t removals_ = 0;
  std::deque<IndexPage> retired_;
};

}  // namespace koine
