#include "core/roster.h"

#include <algorithm>
#include <tuple>

namespace koine {
namespace {

/// The filters of a group are indexed afresh, in one turn, whenever one comes or goes.
constexpr std::size_t filter_bytes_per_group_max = mebibyte;
/// Compiled, a filter can take some thirty times the room of its text.
constexpr std::size_t filter_bytes_per_host_max = 16 * mebibyte;

constexpr std::size_t shunned_max = 10'000;

/// Whether it has a selection of its own from the start.
bool is_particular(const ConsumerSpec& spec) {
  return spec.key_use == KeyUse::Locks || spec.key_use == KeyUse::Seeks;
}

Taste taste_of(const ConsumerSpec& spec, ConsumerId id) {
  return {spec.priority, spec.filter, spec.not_from, is_particular(spec) ? id : 0, spec.partition};
}

std::size_t filter_size_of(const Taste& taste) { return taste.filter.source().text.size(); }

auto sort_key_of(const Taste& taste) {
  const FilterSource& filter = taste.filter.source();
  return std::tuple(-std::int64_t{taste.priority}, filter.language, std::string_view(filter.text),
                    taste.not_from, taste.owner, taste.partition);
}

/// The selection with that taste, or else where it belongs.
auto place_of(Group& group, const Taste& taste) {
  return std::ranges::lower_bound(group.selections, sort_key_of(taste), {},
                                  [](const auto& it) { return sort_key_of(it->taste); });
}

bool has_room_for(Group& group, const Taste& taste) {
  const auto place = place_of(group, taste);
  return (place != group.selections.end() && (*place)->taste == taste) ||
         (group.selections.size() < selections_per_group_max &&
          (filter_size_of(taste) == 0 ||
           group.filter_bytes + filter_size_of(taste) <= filter_bytes_per_group_max));
}

void join_selection(Consumer& consumer, ConsumerId owner) {
  Group& group = *consumer.group;
  const ConsumerSpec& spec = consumer.spec;
  const Taste taste{spec.priority, spec.filter, spec.not_from, owner, spec.partition};
  auto place = place_of(group, taste);
  if (place == group.selections.end() || (*place)->taste != taste) {
    place = group.selections.insert(place, std::make_unique<Selection>());
    (*place)->taste = taste;
    if (owner != 0) (*place)->owner = &consumer;
    if (taste.is_selective()) ++group.selective_count;
    group.filter_bytes += filter_size_of(taste);
    group.filter_set.reset();
  }
  consumer.selection = place->get();
  ++consumer.selection->members;
  if (spec.is_strict) ++consumer.selection->strict_members;
}

void leave_selection(Consumer& consumer) {
  Group& group = *consumer.group;
  Selection* selection = consumer.selection;
  unlist<InLine>(consumer);
  if (consumer.spec.is_strict && --selection->strict_members == 0) group.has_lost_strict = true;
  if (--selection->members > 0) return;
  if (selection->taste.owner != 0) {
    // What was kept for it is anybody's now.
    for (Lane& lane : group.lanes) lane.lowest_newly_returned = 0;
  }
  if (selection->taste.is_selective()) --group.selective_count;
  group.filter_bytes -= filter_size_of(selection->taste);
  group.selections.erase(place_of(group, selection->taste));
  group.filter_set.reset();
}

void stop_listening(Consumer& consumer) {
  std::multiset<std::int32_t>& priorities = *consumer.listener_priorities;
  priorities.erase(priorities.find(consumer.spec.priority));
  if (priorities.empty()) {
    consumer.group->queue->listener_priorities.erase(consumer.spec.filter.source().text);
  }
}

}  // namespace

Answer<Consumer*> Roster::add(Group& group, const ConsumerSpec& spec, Sink& sink) {
  Queue& queue = *group.queue;
  const bool has_others = !group.consumers.empty();
  if ((spec.exclusive && (has_others || queue.spec.single_active)) ||
      (has_others && group.consumers.front().spec.exclusive)) {
    return Error::ConsumerConflict;
  }
  if (queue.spec.order == PartitionOrder::ByKey && taste_of(spec, next_id_).is_selective()) {
    return Error::FilterBreaksOrder;
  }
  if (spec.key_use == KeyUse::Locks && group.key_holders.locker_of(spec.key) != nullptr) {
    return Error::ConsumerConflict;
  }
  const Answer<Consumer*> enrolled = enrol(group, spec, sink);
  KOINE_TRY(enrolled);
  Consumer& consumer = **enrolled;
  group.consumers.push_back(consumer);
  ++group.consumer_count;
  if (spec.key_use == KeyUse::Locks) group.key_holders.lock(consumer);
  // There, `KeyOrder` decides who has a key.
  if (queue.spec.order == PartitionOrder::ByKey) consumer.spec.key_use = KeyUse::None;
  if (spec.shares_keys && consumer.spec.key_use == KeyUse::Keeps) {
    group.key_holders.deal_in(consumer);
    group.has_freed_keys = true;
  }
  if (spec.is_listener) {
    consumer.listener_priorities = &queue.listener_priorities[spec.filter.source().text];
    consumer.listener_priorities->insert(spec.priority);
  }
  wake(consumer);
  return &consumer;
}

Answer<Consumer*> Roster::add_waiter(Group& group, Waiter& waiter, Sink& sink) {
  const Answer<Consumer*> enrolled = enrol(group, {}, sink);
  KOINE_TRY(enrolled);
  (*enrolled)->waiter = &waiter;
  group.waiters.push_back(**enrolled);
  wake(**enrolled);
  return enrolled;
}

Answer<Consumer*> Roster::enrol(Group& group, const ConsumerSpec& spec, Sink& sink) {
  const std::size_t filter_size = spec.filter.source().text.size();
  if (consumers_.size() >= context_.limits.consumers ||
      filter_bytes_ + filter_size > filter_bytes_per_host_max ||
      !has_room_for(group, taste_of(spec, next_id_))) {
    return Error::LimitReached;
  }
  context_.mark_worked(group);
  Consumer& consumer = *(consumers_[next_id_] = std::make_unique<Consumer>());
  consumer.id = next_id_++;
  filter_bytes_ += filter_size;
  consumer.spec = spec;
  consumer.spec.take.taker = new_taker();
  // One that only stands by must not hold messages back from the active one.
  consumer.spec.is_strict &= !group.queue->spec.single_active;
  consumer.group = &group;
  consumer.sink = &sink;
  consumer.party = sink.party();
  consumer.since = consumer.last_active_at = context_.now.wall;
  context_.mark_visited(group, consumer.party);
  consumer.last_turn = ++group.turns;
  join_selection(consumer, taste_of(spec, consumer.id).owner);
  return &consumer;
}

void Roster::remove(Consumer& consumer) {
  Group& group = *consumer.group;
  if (consumer.waiter == nullptr) --group.consumer_count;
  context_.mark_visited(group, consumer.party);
  group.last_visit.was_leaving = consumer.waiter == nullptr;
  group.has_freed_keys |= group.key_holders.release(consumer);
  leave_selection(consumer);
  if (consumer.spec.is_listener) stop_listening(consumer);
  filter_bytes_ -= consumer.spec.filter.source().text.size();
  consumers_.erase(consumers_.find(consumer.id));
  if (!group.consumers.empty()) wake(group.consumers.front());
  if (!group.selections.empty()) context_.agenda.wake(group);
}

void Roster::cancel_all(Group& group) {
  for (auto* members : {&group.consumers, &group.waiters}) {
    while (!members->empty()) {
      Sink& sink = *members->front().sink;
      remove(members->front());
      sink.on_cancelled();
    }
  }
}

void Roster::isolate(Consumer& consumer) const {
  if (consumer.selection->taste.owner != 0) return;
  leave_selection(consumer);
  join_selection(consumer, consumer.id);
  wake(consumer);
}

void Roster::shun(Consumer& consumer, const LeaseToken& lease) const {
  // Passing over a message would break the order of its key.
  if (consumer.group->queue->spec.order == PartitionOrder::ByKey) return;
  if (consumer.shunned.size() == shunned_max) consumer.shunned.erase(consumer.shunned.begin());
  consumer.shunned.emplace(lease.lane, lease.offset);
  isolate(consumer);
}

void Roster::drain(Consumer& consumer) const {
  if (!is_listed<Draining>(consumer)) consumer.group->draining.push_back(consumer);
  wake(consumer);
}

void Roster::put_in_line(Consumer& consumer) const {
  Group& group = *consumer.group;
  if (group.queue->spec.single_active && consumer.waiter == nullptr &&
      &consumer != &group.consumers.front()) {
    return;
  }
  consumer.selection->line.push_back(consumer);
  context_.agenda.wake(group);
}

void Roster::end_turn(Consumer& consumer) {
  consumer.last_turn = ++consumer.group->turns;
  if (consumer.selection->members == 1) return;
  unlist<InLine>(consumer);
  consumer.selection->line.push_back(consumer);
}

}  // namespace koine
