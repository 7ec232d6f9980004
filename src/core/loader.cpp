#include "core/loader.h"

#include <algorithm>

#include "base/log/log.h"

namespace koine {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t windows_in_cache = 32;
/// A window starts small and doubles while it is used up, so that many slow readers share the
/// cache and one fast reader has long reads.
constexpr std::size_t window_growth_max = 32;
/// Keeps a window's index pages open until they are delivered.
constexpr std::size_t window_messages_max = 1024;
constexpr Duration failure_pause = 1s;

/// Whether most of the bytes between this message and some way on are other queues'.
bool is_scattered(MessageIndex& index, Offset offset, const Entry& entry) {
  constexpr Offset distance = 32;
  const Entry* later = index.find(offset + distance);
  return later != nullptr && later->position > entry.position + (4 * distance * entry.size);
}

}  // namespace

Loader::Loader(Journal& journal, State& state, Recorder& recorder, const HostLimits& limits,
               const Now& now)
    : state_(state),
      recorder_(recorder),
      now_(now),
      cache_(journal, limits.cache_size / 2),
      window_size_max_(limits.cache_size / 2 / windows_in_cache),
      segment_size_(journal.segment_size()),
      shared_(2 * window_size_max_),
      // Two of these are a little short of a power of two, and so fit whole pages.
      log_window_(15 * window_size_max_ / 8, limits.cache_size / 2) {}

Result<Loader::Loaded, Loader::Absence> Loader::fetch(Lane& lane, Offset offset,
                                                      const OffsetSet& upcoming) {
  if (const Entry* found = lane.partition->index.find(offset)) {
    const Entry entry = *found;
    keep_ahead(lane, offset, entry, upcoming);
    Result<Loaded, Absence> loaded = find(entry);
    if (loaded) return loaded;
    if (loaded.error() == Absence::Loading) {
      if (!read_shared(lane, offset, entry)) read_ahead(lane, upcoming, offset, true);
      return loaded;
    }
    report_damage(*lane.group->queue, offset, entry);
    if (lane.is_ready(offset)) lane.group->remove_ready_bytes(entry.body_size);
  }
  recorder_.record_settled(lane, Run::of(offset));
  return Absence::Gone;
}

bool Loader::prefetch(Lane& lane, Offset offset) {
  const Entry* found = lane.partition->index.find(offset);
  if (found == nullptr) return true;
  const Entry entry = *found;
  const OffsetSet& upcoming = upcoming_at(lane, offset);
  keep_ahead(lane, offset, entry, upcoming);
  if (has(entry)) return true;
  if (!read_shared(lane, offset, entry)) read_ahead(lane, upcoming, offset, true);
  return false;
}

Result<Loader::Loaded, Loader::Absence> Loader::fetch_again(Lane& lane, Offset offset,
                                                            const OffsetSet& upcoming) {
  if (const Entry* entry = lane.partition->index.find(offset)) {
    if (Result<Loaded, Absence> loaded = find(*entry)) return loaded;
  }
  return fetch(lane, offset, upcoming);
}

Result<Loader::Loaded, Loader::Absence> Loader::find(const Entry& entry) {
  // One result for every path, so that it is made in the caller's place.
  Result<Loaded, Absence> found(std::in_place);
  std::optional<ByteView> bytes = recorder_.find(entry.extent());
  const bool is_recent = bytes.has_value();
  if (!is_recent) bytes = cache_.find(entry.extent());
  if (!bytes) {
    found = Absence::Loading;
    return found;
  }
  found->entry = entry;
  found->stored = {bytes->data(), bytes->size()};
  if (!is_recent) shared_.count_served(entry.size);
  const bool is_sound = is_recent || is_intact(*bytes, entry.position);
  if (!is_sound || !parse_stored(*bytes, found->message)) found = Absence::Gone;
  return found;
}

Result<Loader::Loaded, Loader::Absence> Loader::find_now(Partition& partition, Run run,
                                                         bool from_first) {
  const auto entry_at = [&](std::uint64_t step) {
    return partition.index.find(from_first ? run.first + step : run.end - 1 - step);
  };
  const Entry* found = entry_at(0);
  if (found == nullptr) return Absence::Gone;
  const Entry wanted = *found;
  if (Result<Loaded, Absence> loaded = find(wanted); loaded || loaded.error() == Absence::Gone) {
    return loaded;
  }
  std::vector<Extent> extents{wanted.extent()};
  std::size_t size = wanted.size;
  for (std::uint64_t step = 1; step < std::min<std::uint64_t>(run.size(), IndexPage::capacity);
       ++step) {
    const Entry* entry = entry_at(step);
    if (entry == nullptr || recorder_.find(entry->extent())) continue;
    size += entry->size;
    if (size > window_size_max_) break;
    extents.push_back(entry->extent());
  }
  if (const std::optional<Failure> failure = cache_.load_now(std::move(extents))) {
    log::error("{}", failure->message);
  }
  return find(wanted);
}

bool Loader::load(std::vector<Extent> extents, std::function<void()> done) {
  if (retry_at_ != never || !cache_.can_load()) return false;
  cache_.load(std::move(extents),
              [this, done = std::move(done)](const std::optional<Failure>& failure) {
                done();
                ++progress_;
                if (!failure) return;
                log::error("{}", failure->message);
                retry_at_ = now_.instant + failure_pause;
              });
  return true;
}

void Loader::report_damage(const Queue& queue, Offset offset, const Entry& entry) {
  log::error("queue '{}' lost the message at offset {}: its {} bytes at position {} are damaged",
             queue.name, offset, entry.size, entry.position);
  ++damaged_count_;
}

void Loader::advance() {
  cache_.begin_turn();
  if (now_.instant < retry_at_) return;
  retry_at_ = never;
  ++progress_;
}

void Loader::keep_ahead(Lane& lane, Offset offset, const Entry& entry, const OffsetSet& upcoming) {
  const ReadAheadState& ahead = lane.read_ahead;
  if (!ahead.loading && ahead.requested.contains(offset) && cache_.find(entry.extent())) {
    read_ahead(lane, upcoming, ahead.requested.end, false);
  }
}

bool Loader::read_shared(const Lane& lane, Offset offset, const Entry& entry) {
  if (lane.read_ahead.loading) return false;
  if (cache_.is_loading(entry.extent())) return true;
  if (retry_at_ != never || !cache_.can_load() ||
      !is_scattered(lane.partition->index, offset, entry) ||
      !shared_.wants_block(lane.id, entry.position)) {
    return false;
  }
  const auto start_of = [&entry](std::size_t size) {
    return entry.position - (entry.position % size);
  };
  const std::size_t size = shared_.block_size();
  const Position first = std::max(start_of(size), start_of(segment_size_));
  // A little more, for the message that lies across the block's end.
  const Position end = std::max(entry.extent().end(),
                                std::min(start_of(size) + size + (size / 16), recorder_.durable()));
  return load({{first, static_cast<std::uint32_t>(end - first)}}, [] {});
}

void Loader::read_ahead(Lane& lane, const OffsetSet& upcoming, Offset first, bool is_awaited) {
  ReadAheadState& ahead = lane.read_ahead;
  if (ahead.loading || retry_at_ != never || !cache_.can_load()) return;
  // Messages as large as a window would push each other out of the cache before their turn.
  if (!is_awaited && ahead.last_size > 2 * window_size_max_) return;
  const bool was_evicted = is_awaited && first < ahead.requested.end;
  ahead.window_size = std::clamp(was_evicted ? ahead.window_size / 4 : ahead.window_size * 2,
                                 window_size_max_ / window_growth_max, window_size_max_);
  std::vector<Extent> extents;
  std::size_t size = 0;
  std::size_t count = 0;
  ahead.requested = {first, first};
  upcoming.for_each_run({first, UINT64_MAX}, [&](Run run) {
    for (Offset offset = run.first; offset < run.end; ++offset) {
      const Entry* entry = lane.partition->index.find(offset);
      if (entry != nullptr && !recorder_.find(entry->extent())) {
        const bool is_needed_now = is_awaited && offset == first;
        if (!is_needed_now && size + entry->size > 2 * window_size_max_) return false;
        extents.push_back(entry->extent());
        size += entry->size;
      }
      ahead.requested.end = offset + 1;
      if (++count >= window_messages_max || size >= ahead.window_size) return false;
    }
    return true;
  });
  ahead.last_size = size;
  if (extents.empty()) return;
  ahead.loading = load(std::move(extents), [this, id = lane.id] {
    if (Lane* loaded = state_.find_lane(id)) loaded->read_ahead.loading = false;
  });
}

}  // namespace koine
