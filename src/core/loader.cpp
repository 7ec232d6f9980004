#include "core/loader.h"

#include <algorithm>

#include "base/log.h"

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

}  // namespace

Loader::Loader(Journal& journal, State& state, Recorder& recorder, const HostLimits& limits,
               const Now& now)
    : state_(state),
      recorder_(recorder),
      now_(now),
      cache_(journal, limits.cache_size / 2),
      window_size_max_(limits.cache_size / 2 / windows_in_cache) {}

Result<Loader::Loaded, Loader::Absence> Loader::fetch(Lane& lane, Offset offset) {
  const Entry* found = lane.partition->index.find(offset);
  if (found == nullptr) return Absence::Damaged;
  const Entry entry = *found;
  std::optional<ByteView> bytes = recorder_.find(entry.extent());
  if (!bytes) {
    // Before the look-up, because a new read makes room by dropping old ones.
    if (lane.read_ahead.requested.contains(offset) && cache_.find(entry.extent())) {
      read_ahead(lane, false);
    }
    bytes = cache_.find(entry.extent());
    if (!bytes) {
      read_ahead(lane, true);
      return Absence::Loading;
    }
    if (!is_intact(*bytes, entry.position)) return Absence::Damaged;
  }
  const std::optional<StoredMessage> message = parse_stored(*bytes);
  if (!message) return Absence::Damaged;
  return Loaded{*message, entry};
}

void Loader::advance() {
  if (now_.instant < retry_at_) return;
  retry_at_ = never;
  ++progress_;
}

void Loader::read_ahead(Lane& lane, bool from_start) {
  ReadAheadState& ahead = lane.read_ahead;
  if (ahead.loading || retry_at_ != never || !cache_.can_load()) return;
  // Messages as large as a window would push each other out of the cache before their turn.
  if (!from_start && ahead.last_size > 2 * window_size_max_) return;
  const bool was_evicted = from_start && lane.next_ready() < ahead.requested.end;
  ahead.window_size = std::clamp(was_evicted ? ahead.window_size / 4 : ahead.window_size * 2,
                                 window_size_max_ / window_growth_max, window_size_max_);
  std::vector<Extent> extents;
  std::size_t size = 0;
  std::size_t count = 0;
  Offset end = 0;
  const auto gather = [&](Run run) {
    for (Offset offset = run.first; offset < run.end; ++offset) {
      const Entry* entry = lane.partition->index.find(offset);
      if (entry != nullptr && !recorder_.find(entry->extent())) {
        const bool is_needed_now = from_start && extents.empty();
        if (!is_needed_now && size + entry->size > 2 * window_size_max_) return false;
        extents.push_back(entry->extent());
        size += entry->size;
      }
      end = offset + 1;
      if (++count >= window_messages_max || size >= ahead.window_size) return false;
    }
    return true;
  };
  const Offset first = from_start ? 0 : ahead.requested.end;
  if (from_start) lane.returned.for_each_run(OffsetSet::everything, gather);
  if (extents.empty()) lane.fresh.for_each_run({first, UINT64_MAX}, gather);
  ahead.requested = {first, std::max(first, end)};
  ahead.last_size = size;
  if (extents.empty()) return;
  ahead.loading = true;
  cache_.load(std::move(extents), [this, id = lane.id](const std::optional<Failure>& failure) {
    if (Lane* loaded = state_.find_lane(id)) loaded->read_ahead.loading = false;
    ++progress_;
    if (!failure) return;
    log::error("{}", failure->message);
    retry_at_ = now_.instant + failure_pause;
  });
}

}  // namespace koine
