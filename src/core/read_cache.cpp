#include "core/read_cache.h"

#include <algorithm>

namespace koine {
namespace {

/// What the cache spends on knowing where a piece is.
constexpr std::size_t piece_overhead = 96;

/// What lies between two batches is cheaper to read than to step over, up to a sixteenth more.
std::vector<Extent> joined(std::vector<Extent> extents) {
  std::ranges::sort(extents, {}, &Extent::position);
  std::vector<Extent> runs;
  std::size_t wanted = 0;
  for (const Extent& extent : extents) {
    wanted += extent.size;
    if (!runs.empty() && (extent.position <= runs.back().end() ||
                          extent.end() <= runs.back().position + wanted + (wanted / 16))) {
      Extent& run = runs.back();
      run.size = static_cast<std::uint32_t>(std::max(run.end(), extent.end()) - run.position);
    } else {
      runs.push_back(extent);
      wanted = extent.size;
    }
  }
  return runs;
}

/// 0 if more than a quarter of them would stay empty.
std::size_t huge_pages_for(const Read& read) {
  // The journal may read a little more at each end.
  constexpr std::size_t margin = 8 * kibibyte;
  const std::size_t size = read.size();
  const std::size_t count = (size + margin + Buffer::huge_page_size - 1) / Buffer::huge_page_size;
  return 4 * size >= 3 * count * Buffer::huge_page_size ? count : 0;
}

std::size_t cost_of(const Read& read) {
  return std::max(read.size(), huge_pages_for(read) * Buffer::huge_page_size) +
         (read.extents.size() * piece_overhead);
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
  lend_room(*read);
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
  spare_ = Buffer();
}

void ReadCache::shrink(std::size_t kept_count) {
  while (loaded_.size() > kept_count && loading_size_ + loaded_size_ > size_max_) drop_oldest();
}

void ReadCache::lend_room(Read& read) {
  const std::size_t count = huge_pages_for(read);
  if (count == 0) return;
  const bool fits = spare_.capacity() == count * Buffer::huge_page_size;
  read.bytes = fits ? std::move(spare_) : Buffer::of_huge_pages(count);
}

void ReadCache::add(const Read& read) {
  const char* bytes = read.bytes.view().data();
  for (const Extent& extent : read.extents) {
    // Pieces may not lie inside one another: the inner one would hide the rest of the outer.
    if (!find(extent)) {
      auto after = pieces_.lower_bound(extent.position);
      while (after != pieces_.end() && after->second.extent.end() <= extent.end())
        after = pieces_.erase(after);
      pieces_.emplace_hint(after, extent.position, Piece{extent, bytes});
    }
    bytes += extent.size;
  }
  recent_ = {};
}

void ReadCache::drop_oldest() {
  Read& read = loaded_.front();
  const char* bytes = read.bytes.view().data();
  for (const Extent& extent : read.extents) {
    const auto piece = pieces_.find(extent.position);
    if (piece != pieces_.end() && piece->second.bytes == bytes) pieces_.erase(piece);
    bytes += extent.size;
  }
  loaded_size_ -= cost_of(read);
  if (huge_pages_for(read) > 0) {
    spare_ = std::move(read.bytes);
    spare_.clear();
  }
  loaded_.pop_front();
  recent_ = {};
}

}  // namespace koine
