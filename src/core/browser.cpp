#include "core/browser.h"

#include <algorithm>

#include "core/handover.h"

namespace koine {
namespace {

constexpr std::size_t sightings_per_call = 2048;
constexpr std::uint64_t browsing_effort_per_call = 1'000'000;

OffsetSet taken_from(const Lane& lane, Offset from) {
  OffsetSet offsets;
  for (const auto& entry : lane.taken) {
    if (entry.first >= from) offsets.insert(Run::of(entry.first));
  }
  return offsets;
}

/// Fetching such a message would settle it behind the back of its lease.
bool is_lost_while_leased(const Context& context, Lane& lane, Offset offset) {
  const auto taken = lane.taken.find(offset);
  if (taken == lane.taken.end() || !taken->second.leased) return false;
  const Entry* entry = lane.partition->index.find(offset);
  const auto loaded = entry != nullptr ? context.loader.find(*entry) : Loader::Absence::Gone;
  return !loaded && loaded.error() == Loader::Absence::Gone;
}

Answer<bool> stop_for_loading(std::size_t seen_count) {
  if (seen_count == 0) return Error::Busy;
  return false;
}

}  // namespace

Answer<bool> browse(const Context& context, Group& group, const BrowseSpec& spec, Place& from,
                    const SightingVisitor& visit) {
  if (from.partition >= group.lanes.size()) return true;
  Lane& lane = group.lanes[from.partition];
  const OffsetSet all_taken = spec.shows_taken ? taken_from(lane, from.offset) : OffsetSet();
  const OffsetSet& taken = spec.shows_taken ? all_taken : lane.returned;
  std::uint64_t effort = 0;
  for (std::size_t count = 0; count < sightings_per_call && effort < browsing_effort_per_call;
       ++count) {
    const Offset next_taken = taken.first_from(from.offset).value_or(UINT64_MAX);
    const Offset offset =
        std::min(next_taken, lane.fresh.first_from(from.offset).value_or(UINT64_MAX));
    if (offset == UINT64_MAX) return true;
    if (is_lost_while_leased(context, lane, offset)) {
      from.offset = offset + 1;
      continue;
    }
    const auto loaded =
        context.loader.fetch_again(lane, offset, offset == next_taken ? taken : lane.fresh);
    if (!loaded && loaded.error() == Loader::Absence::Loading) return stop_for_loading(count);
    if (loaded && Retention::expiry_of(group, loaded->message) > context.now.wall &&
        spec.filter.matches(context.codecs, loaded->message.raw, effort) &&
        !visit({Handover::describe(context, {&lane, offset}, loaded->message)})) {
      return false;
    }
    from.offset = offset + 1;
  }
  return false;
}

Answer<bool> browse_delayed(const Context& context, const Queue& queue, Offset& from,
                            const SightingVisitor& visit) {
  for (std::size_t count = 0; count < sightings_per_call; ++count) {
    const auto next = queue.tickets.lower_bound(from);
    if (next == queue.tickets.end()) return true;
    const auto [ticket, due] = *next;
    const Entry* entry = context.state.delay_queue()->partitions.front().index.find(ticket);
    const auto loaded = entry != nullptr ? context.loader.find(*entry) : Loader::Absence::Gone;
    if (!loaded && loaded.error() == Loader::Absence::Loading) {
      context.loader.load({entry->extent()}, [] {});
      return stop_for_loading(count);
    }
    if (loaded && !visit({{.message = loaded->message.raw,
                           .stored_at = loaded->message.stored_at,
                           .queue = &queue.spec,
                           .ordering_key = loaded->message.ordering_key,
                           .place = {Place::delayed, ticket}},
                          due})) {
      return false;
    }
    from = ticket + 1;
  }
  return false;
}

}  // namespace koine
