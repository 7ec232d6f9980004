#include "core/searcher.h"

#include <algorithm>

#include "core/turns.h"

namespace koine {
namespace {

constexpr std::size_t looks_per_pass = 512;

/// A selection that has found this many stays behind, and looks on by itself when it has room.
std::size_t found_max_in(const Group& group) {
  constexpr std::size_t found_per_group = 256 * 1024;
  return std::clamp<std::size_t>(found_per_group / (group.selections.size() * group.lanes.size()),
                                 16, 4096);
}

}  // namespace

bool is_willing(const Selection& selection, const Lane& lane, Offset offset,
                const StoredMessage& message) {
  if (selection.taste.not_from != 0 && selection.taste.not_from == message.origin) return false;
  if (!selection.taste.covers(lane.slot())) return false;
  const Consumer* owner = selection.owner;
  if (owner == nullptr) return true;
  return owner->spec.key_use != KeyUse::Locks &&
         (owner->spec.key_use != KeyUse::Seeks || !message.ordering_key.empty()) &&
         !owner->shunned.contains({lane.id, offset});
}

void Searcher::prepare(Group& group) {
  const bool has_lost_strict = std::exchange(group.has_lost_strict, false);
  const bool has_freed_keys = std::exchange(group.has_freed_keys, false);
  for (const auto& selection : group.selections) {
    const bool has_one_key =
        selection->owner != nullptr && selection->owner->spec.key_use == KeyUse::Locks;
    if ((has_lost_strict && std::exchange(selection->has_deferred, false)) ||
        (has_freed_keys && !has_one_key)) {
      selection->searches.clear();
    }
    selection->searches.resize(2 * (selection->taste.partition ? 2 : group.lanes.size()));
  }
  for (Lane& lane : group.lanes) {
    const Offset lowest = std::exchange(lane.lowest_newly_returned, UINT64_MAX);
    if (lowest == UINT64_MAX) continue;
    for (const auto& selection : group.selections) {
      Search& search = Lead{.lane = &lane}.search_of(*selection);
      search.end = std::min(search.end, lowest);
      search.found.erase({lowest, UINT64_MAX});
    }
  }
}

std::optional<Searcher::Lead> Searcher::lead_of(Group& group, Selection& selection) {
  for (std::size_t rank = 0; rank < group.lanes.size(); ++rank) {
    Lane& lane = group.lanes[lane_by_rank(group, rank)];
    if (!selection.taste.covers(lane.slot())) continue;
    for (const bool is_fresh : {false, true}) {
      Lead lead{&selection, &lane, rank, is_fresh};
      const OffsetSet& ready = lead.offsets();
      if (ready.empty()) continue;
      Search& search = lead.search_of(selection);
      while (!search.found.empty()) {
        const Offset first = search.found.first_run().first;
        lead.offset = ready.first_from(first).value_or(UINT64_MAX);
        lead.is_found = lead.offset == first;
        if (lead.is_found) return lead;
        search.found.erase({first, lead.offset});
      }
      if (const std::optional<Offset> unseen = ready.first_from(search.end)) {
        lead.offset = *unseen;
        return lead;
      }
    }
  }
  return std::nullopt;
}

Searcher::Pass Searcher::look_on(const Lead& lead) {
  Group& group = *lead.lane->group;
  const OffsetSet& ready = lead.offsets();
  const Offset start = lead.search_of(*lead.selection).end;
  for (const auto& selection : group.selections) {
    Search& search = lead.search_of(*selection);
    search.is_joined = search.end >= start || ready.first_from(search.end) == lead.offset;
  }
  const std::size_t found_max = found_max_in(group);
  Pass pass;
  Lead place = lead;
  for (; pass.work < looks_per_pass; ++place.offset) {
    const std::optional<Offset> next = ready.first_from(place.offset);
    if (!next) break;
    place.offset = *next;
    const auto loaded = context_.loader.fetch(*place.lane, place.offset, ready);
    pass.is_loading = !loaded && loaded.error() == Loader::Absence::Loading;
    if (pass.is_loading) break;
    const std::optional<Takers> takers = loaded ? takers_of(place, loaded->message) : std::nullopt;
    pass.work += 1 + take_effort();
    if (takers) note(place, *takers, found_max);
    if (loaded && !takers) break;
  }
  for (const auto& selection : group.selections) {
    Search& search = lead.search_of(*selection);
    if (search.is_joined) search.end = std::max(search.end, place.offset);
  }
  return pass;
}

void Searcher::note(const Lead& place, Takers takers, std::size_t found_max) {
  // The group ends with its consumers, so nobody else will ever want the message.
  if (const Group& group = *place.lane->group;
      takers.empty() && !group.durable && !group.key_holders.has_passing()) {
    context_.recorder.record_settled(*place.lane, Run::of(place.offset));
  }
  for (Selection* taker : takers) {
    Search& search = place.search_of(*taker);
    if (!search.is_joined || place.offset < search.end) continue;
    if (search.found.size() < found_max) {
      search.found.insert(Run::of(place.offset));
    } else {
      search.end = place.offset;
      search.is_joined = false;
    }
  }
}

std::optional<Searcher::Takers> Searcher::takers_of(const Lead& place,
                                                    const StoredMessage& message) {
  takers_.clear();
  if (!place.is_fresh) {
    if (const Consumer* holder = roster_.find(place.lane->taken.at(place.offset).holder)) {
      takers_.push_back(holder->selection);
      return takers_;
    }
  }
  Group& group = *place.lane->group;
  if (const Consumer* locker = group.key_holders.locker_of(message.ordering_key)) {
    takers_.push_back(locker->selection);
    return takers_;
  }
  if (group.key_holders.is_passing(*place.lane, message.ordering_key)) return takers_;
  if (!group.filter_set) {
    std::vector<Filter> filters;
    filters.reserve(group.selections.size());
    for (const auto& selection : group.selections) filters.push_back(selection->taste.filter);
    group.filter_set.emplace(std::move(filters));
    effort_ += group.filter_bytes;
  }
  const std::uint64_t effort_before = group.filter_set->effort();
  const std::optional<FilterSet::Places> matching = group.filter_set->matching_in_slices(
      context_.codecs, message.raw, {place.lane->id, place.offset});
  effort_ += group.filter_set->effort() - effort_before;
  if (!matching) return std::nullopt;
  for (const std::uint32_t index : *matching) {
    Selection& selection = *group.selections[index];
    if (is_willing(selection, *place.lane, place.offset, message)) takers_.push_back(&selection);
  }
  effort_ += matching->size();
  if (const Consumer* keeper = group.key_holders.keeper_of(*place.lane, message.ordering_key);
      keeper != nullptr && std::ranges::count(takers_, keeper->selection) > 0) {
    takers_.assign(1, keeper->selection);
  }
  return takers_;
}

}  // namespace koine
