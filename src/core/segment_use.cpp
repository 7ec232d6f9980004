#include "core/segment_use.h"

namespace koine {

void SegmentUse::sweep(std::size_t pages_max) {
  for (; pages_max > 0 && !retired_.empty(); --pages_max) {
    retired_.front().for_each_live(
        [this](std::size_t, const Entry& entry) { remove(entry.extent()); });
    retired_.pop_front();
  }
}

std::uint64_t SegmentUse::live_bytes(SegmentId segment) const {
  const auto found = bytes_.find(segment);
  return found == bytes_.end() ? 0 : found->second;
}

std::vector<SegmentId> SegmentUse::segments() const {
  std::vector<SegmentId> live;
  for (const auto& [segment, bytes] : bytes_) {
    if (bytes > 0) live.push_back(segment);
  }
  return live;
}

void SegmentUse::forget(SegmentId segment) {
  KOINE_CHECK(live_bytes(segment) == 0);
  bytes_.erase(segment);
  added_ = removed_ = {};
}

void SegmentUse::adjust_elsewhere(Extent extent, std::int64_t sign, Recent& recent) {
  for (Position at = extent.position; at < extent.end(); at = recent.end) {
    const SegmentId segment = at / segment_size_;
    recent = {segment * segment_size_, (segment + 1) * segment_size_, &bytes_[segment]};
    *recent.bytes += sign * extent.size;
  }
}

}  // namespace koine
