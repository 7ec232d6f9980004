#include "core/read_cache.h"

#include <algorithm>

namespace koine {
namespace {

/// What the cache spends on knowing where a piece is.
constexpr std::size_t piece_overhead = 96;

std::vector<Extent> joined(std::vector<Extent> extents) {
  std::ranges::sort(extents, {}, &Extent::position);
  std::vector<Extent> runs;
  for (const Extent& extent : extents) {
    if (!runs.empty() && extent.position <= runs.back().end()) {
      Extent& run = runs.back();
      run.size = static_cast<std::uint32_t>(std::max(run.end(), extent.end()) - run.position);
    } else {
      runs.push_back(extent);
    }
  }
  return runs;
}

std::size_t cost_of(const Read& read) {
  std::size_t cost = 0;
  for (const Extent& extent : read.extents) cost += extent.size + piece_overhead;
  return cost;
}

}  // namespace

std::optional<ByteView> ReadCache::find(Extent extent) {
  if (!recent_.covers(extent)) {
    const auto after = pieces_.upper_bound(extent.position);
    if (after == pieces_.begin() || !std::prev(after)->second.covers(extent)) return std::nullopt;
    recent_ = std::prev(after)->second;
  }
  return ByteView(recent_.bytes + (extent.position - recent_.extent.position), extent.size);
}

bool ReadCache::is_loading(Extent extent) const {
  return std::ranges::any_of(loading_, [extent](const Read& read) {
    return read.extents.size() == 1 && Piece{read.extents.front()}.covers(extent);
  });
}

void ReadCache::load(std::vector<Extent> extents,
                     std::function<void(const std::optional<Failure>&)> done) {
  const auto read = loading_.insert(loading_.end(), Read{.extents = joined(std::move(extents))});
  const std::size_t cost = cost_of(*read);
  loading_size_ += cost;
  shrink(arrivals_ + earlier_arrivals_);
  journal_.read(*read, [this, read, cost, done = std::move(done)] {
    loading_size_ -= cost;
    const std::optional<Failure> failure = read->failure;
    if (failure) {
      loading_.erase(read);
    } else {
      loaded_.splice(loaded_.end(), loading_, read);
      loaded_size_ += cost;
      ++arrivals_;
      add(*read);
    }
    done(failure);
  });
}

std::optional<Failure> ReadCache::load_now(std::vector<Extent> extents) {
  Read read{.extents = joined(std::move(extents))};
  const std::size_t cost = cost_of(read);
  while (!loaded_.empty() && loading_size_ + loaded_size_ + cost > size_max_) drop_oldest();
  journal_.read_now(read);
  if (read.failure) return read.failure;
  loaded_size_ += cost;
  add(loaded_.emplace_back(std::move(read)));
  return std::nullopt;
}

void ReadCache::begin_turn() {
  earlier_arrivals_ = std::exchange(arrivals_, 0);
  shrink(std::max<std::size_t>(earlier_arrivals_, 1));
}

void ReadCache::shrink(std::size_t kept_count) {
  while (loaded_.size() > kept_count && loading_size_ + loaded_size_ > size_max_) drop_oldest();
}

void ReadCache::add(const Read& read) {
  const char* bytes = read.bytes.view().data();
  for (const Extent& extent : read.extents) {
    // Pieces may not lie inside one another: the inner one would hide the rest of the outer.
    if (!find(extent)) {
      const auto after =
          pieces_.erase(pieces_.lower_bound(extent.position), pieces_.lower_bound(extent.end()));
      pieces_.emplace_hint(after, extent.position, Piece{extent, bytes});
    }
    bytes += extent.size;
  }
  recent_ = {};
}

void ReadCache::drop_oldest() {
  const Read& read = loaded_.front();
  const char* bytes = read.bytes.view().data();
  for (const Extent& extent : read.extents) {
    const auto piece = pieces_.find(extent.position);
    if (piece != pieces_.end() && piece->second.bytes == bytes) pieces_.erase(piece);
    bytes += extent.size;
  }
  loaded_size_ -= cost_of(read);
  loaded_.pop_front();
  recent_ = {};
}

}  // namespace koine
