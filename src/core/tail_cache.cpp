#include "core/tail_cache.h"

#include <algorithm>

namespace koine {

TailCache::TailCache(std::size_t size)
    : size_(size), ring_(std::make_unique_for_overwrite<char[]>(size)) {}

void TailCache::add(Position position, ByteView payloads) {
  if (payloads.empty() || payloads.size() > size_) return;
  const auto evict_between = [this](std::size_t first, std::size_t end) {
    while (!chunks_.empty() && chunks_.front().offset >= first && chunks_.front().offset < end) {
      chunks_.pop_front();
    }
  };
  if (next_offset_ + payloads.size() > size_) evict_between(std::exchange(next_offset_, 0), size_);
  evict_between(next_offset_, next_offset_ + payloads.size());
  if (chunks_.size() == chunks_max) chunks_.pop_front();
  store_bytes(ring_.get() + next_offset_, payloads);
  recent_ = chunks_.emplace_back(Chunk{position, payloads.size(), next_offset_});
  next_offset_ += payloads.size();
}

std::optional<ByteView> TailCache::find(Extent extent) {
  if (!recent_.covers(extent)) {
    if (chunks_.empty() || extent.position < chunks_.front().position) return std::nullopt;
    const Chunk& chunk =
        *std::prev(std::ranges::upper_bound(chunks_, extent.position, {}, &Chunk::position));
    if (!chunk.covers(extent)) return std::nullopt;
    recent_ = chunk;
  }
  return ByteView(ring_.get() + recent_.offset + (extent.position - recent_.position), extent.size);
}

}  // namespace koine
