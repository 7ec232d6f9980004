#include "core/scan.h"

#include <algorithm>

namespace koine {

namespace {

constexpr std::size_t views_max = 16;
/// Bounds what one read has to look through, as well as what it brings.
constexpr std::size_t scanned_ahead_max = 2048;

/// In the order in which they are served.
std::uint32_t slot_by_rank(const Queue& queue, std::uint32_t rank) {
  const bool is_by_priority =
      queue.spec.order == PartitionOrder::Priority || queue.spec.order == PartitionOrder::TwoToOne;
  return is_by_priority ? static_cast<std::uint32_t>(queue.partitions.size()) - 1 - rank : rank;
}

MessageState state_in(const Lane& lane, Offset offset, const Taken*& taken) {
  if (lane.fresh.contains(offset)) return MessageState::Ready;
  const auto found = lane.taken.find(offset);
  if (found == lane.taken.end())
    return lane.holds(offset) ? MessageState::Dying : MessageState::Retained;
  taken = &found->second;
  if (taken->leased) return MessageState::InFlight;
  if (taken->is_deferred) return MessageState::Deferred;
  return lane.backing_off.contains(offset) ? MessageState::BackingOff : MessageState::Ready;
}

}  // namespace

std::uint64_t Scan::size(const Queue& queue) const {
  std::uint64_t count = wants(MessageState::Delayed) ? queue.tickets.size() : 0;
  const Group* group = spec_.group ? queue.find_group(*spec_.group) : main_group_of(queue);
  for (const Partition& partition : queue.partitions) {
    const Lane* lane = group != nullptr && !wants(MessageState::Retained)
                           ? &group->lanes[partition.slot]
                           : nullptr;
    count += lane != nullptr ? lane->fresh.size() + lane->taken.size()
                             : partition.index.end() - partition.index.first();
  }
  return count;
}

Scan::Step Scan::next(const Context& context, Publisher& publisher, Queue& queue, Sight& sight) {
  if (cursor_.rank == Place::delayed) return next_delayed(context, publisher, queue, sight);
  if (cursor_.rank >= queue.partitions.size()) {
    cursor_ = {Place::delayed};
    return Step::Passed;
  }
  if (std::exchange(views_version_, context.state.topology_version()) !=
      context.state.topology_version())
    find_views(queue);
  return next_in(context, queue.partitions[slot_by_rank(queue, cursor_.rank)], sight);
}

void Scan::find_views(const Queue& queue) {
  views_.clear();
  if (Group* group = spec_.group ? queue.find_group(*spec_.group) : main_group_of(queue)) {
    views_.push_back(group);
  } else if (!spec_.group) {
    for (const auto& other : queue.groups) {
      if (!other->name.empty() && !other->is_keeper() && views_.size() < views_max)
        views_.push_back(other.get());
    }
  }
}

void Scan::classify(Sight& sight) const {
  sight.state = MessageState::Retained;
  sight.lane = nullptr;
  sight.taken = nullptr;
  // A group that has been given the message has most to say about it.
  for (auto group = views_.begin(); group != views_.end() && sight.taken == nullptr; ++group) {
    Lane& lane = (*group)->lanes[sight.place.partition];
    const MessageState state = state_in(lane, sight.place.offset, sight.taken);
    if (state == MessageState::Retained) continue;
    sight.state = state;
    sight.lane = &lane;
  }
}

Offset Scan::first_from(Partition& partition, Offset from) const {
  MessageIndex& index = partition.index;
  if (spec_.places.empty())
    return index.find(from) != nullptr ? from : std::max(from, index.first_from(from));
  const auto next = spec_.places.lower_bound({partition.slot, from});
  return next != spec_.places.end() && next->partition == partition.slot ? next->offset
                                                                         : index.end();
}

template <typename Upcoming>
Scan::Step Scan::load(const Context& context, const Entry& entry, Sight& sight, Upcoming upcoming) {
  const auto loaded = context.loader.find(entry);
  if (loaded) {
    sight.message = loaded->message;
    sight.stored = loaded->stored;
    return Step::Found;
  }
  // Damage is for whoever takes the message to report.
  if (loaded.error() == Loader::Absence::Gone) return Step::Passed;
  if (*is_loading_) return Step::Loading;
  std::vector<Extent> extents;
  std::size_t size = 0;
  std::size_t count = 0;
  upcoming([&](const Entry* next) {
    if (next != nullptr && !context.loader.has(*next)) {
      size += next->size;
      if (!extents.empty() && size > 2 * context.loader.window_size_max()) return false;
      extents.push_back(next->extent());
    }
    return ++count < scanned_ahead_max;
  });
  *is_loading_ = context.loader.load(std::move(extents), [flag = is_loading_] { *flag = false; });
  return Step::Loading;
}

Scan::Step Scan::next_in(const Context& context, Partition& partition, Sight& sight) {
  MessageIndex& index = partition.index;
  if (spec_.is_bounded && cursor_.end == 0) cursor_.end = index.end();
  const Offset end = cursor_.end != 0 ? std::min(cursor_.end, index.end()) : index.end();
  cursor_.offset = first_from(partition, cursor_.offset);
  if (cursor_.offset >= end) {
    cursor_ = {cursor_.rank + 1};
    return Step::Passed;
  }

  const auto wanted_at = [&](Offset offset, Sight& seen) {
    seen.place = {partition.slot, offset};
    classify(seen);
    return wants(seen.state) ? index.find(offset) : nullptr;
  };
  sight.delayed.reset();
  const Entry* entry = wanted_at(cursor_.offset, sight);
  const Step step =
      entry == nullptr ? Step::Passed : load(context, Entry(*entry), sight, [&](auto take) {
        Sight later;
        Offset offset = cursor_.offset;
        while (offset < end && take(wanted_at(offset, later)))
          offset = first_from(partition, offset + 1);
      });
  if (step != Step::Loading) ++cursor_.offset;
  return step;
}

bool Scan::may_want(const Context& context, const Queue& queue,
                    const record::Delayed& delayed) const {
  return (delayed.exchange == queue.id || context.state.find_queue(delayed.exchange) == nullptr) &&
         (spec_.places.empty() || spec_.places.contains({Place::delayed, delayed.ticket}));
}

Scan::Step Scan::next_delayed(const Context& context, Publisher& publisher, const Queue& queue,
                              Sight& sight) {
  const auto& all = context.state.delayed();
  const auto first = all.lower_bound({cursor_.due, cursor_.offset});
  const bool has_place = spec_.places.empty() || spec_.places.rbegin()->partition == Place::delayed;
  if (first == all.end() || !wants(MessageState::Delayed) || !has_place) return Step::End;

  MessageIndex& index = context.state.delay_queue()->partitions.front().index;
  const auto wanted_at = [&](const record::Delayed& delayed) {
    return may_want(context, queue, delayed) ? index.find(delayed.ticket) : nullptr;
  };
  sight = {
      .state = MessageState::Delayed, .place = {Place::delayed, first->ticket}, .delayed = *first};
  const Entry* entry = wanted_at(*first);
  const Step step =
      entry == nullptr ? Step::Passed : load(context, Entry(*entry), sight, [&](auto take) {
        auto next = first;
        while (next != all.end() && take(wanted_at(*next))) ++next;
      });
  if (step == Step::Loading) return step;
  cursor_.due = first->due;
  cursor_.offset = first->ticket + 1;
  const bool goes_elsewhere = step == Step::Found && first->exchange != queue.id &&
                              !publisher.would_reach(sight.message, first->exchange, queue);
  return goes_elsewhere ? Step::Passed : step;
}

}  // namespace koine
