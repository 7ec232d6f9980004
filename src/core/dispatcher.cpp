#include "core/dispatcher.h"

#include <algorithm>

#include "core/turns.h"

namespace koine {
namespace {

/// Bounds on one turn, so that sockets and heartbeats get theirs.
constexpr std::size_t offers_per_turn = 8192;
constexpr std::size_t offers_per_group = 256;

/// Requires: every consumer of the group takes every message.
Consumer* next_in_turn(const Group& group) {
  for (const auto& selection : group.selections) {
    Consumer* consumer = selection->next_ready();
    if (consumer != nullptr || selection->strict_members > 0) return consumer;
  }
  return nullptr;
}

}  // namespace

void Dispatcher::recover(Lane& lane) {
  leases_.recover(lane);
  horizons_.inherit(lane);
}

Answer<bool> Dispatcher::pull(Group& group, const TakeSpec& spec, Sink& sink) {
  context_.mark_worked(group);
  context_.mark_visited(group, sink.party());
  context_.agenda.wake(group);
  refresh(group);
  for (std::size_t offers = 0; offers < offers_per_turn; ++offers) {
    Matchmaker::Round round;
    const Handover::Pick next = next_in(group, spec.taker, round);
    if (round.is_loading) return Error::Busy;
    if (round.has_moved) break;
    if (next.lane == nullptr) return false;
    const auto loaded = context_.loader.fetch(*next.lane, next.offset);
    const Handover::Outcome outcome = loaded ? handover_.offer(next, *loaded, spec, sink, nullptr)
                                             : Handover::outcome_of(loaded.error());
    if (outcome == Handover::Outcome::Loading) return Error::Busy;
    if (outcome != Handover::Outcome::Dropped) return true;
  }
  context_.agenda.is_awaited = true;
  return Error::Busy;
}

Answer<bool> Dispatcher::pull_deferred(Group& group, Place place, const TakeSpec& spec,
                                       Sink& sink) {
  if (place.partition >= group.lanes.size()) return false;
  Lane& lane = group.lanes[place.partition];
  if (!lane.deferred.contains(place.offset)) return false;
  const auto loaded = context_.loader.fetch(lane, place.offset, lane.deferred);
  if (!loaded && loaded.error() == Loader::Absence::Loading) return Error::Busy;
  return loaded && handover_.offer({&lane, place.offset}, *loaded, spec, sink, nullptr) ==
                       Handover::Outcome::Taken;
}

void Dispatcher::refresh(Group& group) {
  if (group.queue->is_watched && !group.has_ready_consumer()) tidy(group);
}

void Dispatcher::advance() {
  auto& awake = context_.agenda.groups;
  if (const std::uint64_t loaded = context_.loader.progress(); loaded != loader_progress_) {
    loader_progress_ = loaded;
    for (; !loading_.empty(); loading_.pop_front()) context_.agenda.wake(loading_.front());
  }
  for (std::size_t offers = 0; offers < offers_per_turn && !awake.empty();) {
    Group& group = awake.front();
    awake.pop_front();
    offers += serve(group);
    if (Consumer* summoned = std::exchange(context_.agenda.summoned, nullptr)) see_to(*summoned);
  }
  horizons_.close_quiet();
  if (std::exchange(context_.agenda.is_awaited, false)) ++progress_;
}

Instant Dispatcher::deadline() const {
  const bool has_loaded = !loading_.empty() && loader_progress_ != context_.loader.progress();
  const bool has_work = has_loaded || !context_.agenda.groups.empty() || context_.agenda.is_awaited;
  return has_work ? context_.now.instant : horizons_.deadline();
}

std::size_t Dispatcher::serve(Group& group) {
  Matchmaker::Round round =
      group.selective_count > 0 ? matchmaker_.serve(group) : serve_in_turns(group);
  if (round.is_loading) await_loader(group);
  if (!group.draining.empty()) finish_drains(group, round);
  if (Queue& queue = *group.queue;
      (queue.has_tokens || queue.list.oldest_end) && !is_listed<AsList>(queue)) {
    context_.agenda.lists.push_back(queue);
  }
  if (round.has_moved) {
    context_.agenda.wake(group);
  } else if (!round.is_loading && group.queue->is_watched) {
    const std::uint64_t ready = group.ready_count();
    tidy(group);
    round.work += ready - group.ready_count();
  }
  return round.work + 1;
}

Matchmaker::Round Dispatcher::serve_in_turns(Group& group) {
  Matchmaker::Round round;
  for (; round.work < offers_per_group && context_.agenda.summoned == nullptr; ++round.work) {
    Consumer* consumer = next_in_turn(group);
    if (consumer == nullptr) return round;
    const Handover::Pick next = next_in(group, consumer->spec.take.taker, round);
    if (next.lane == nullptr) return round;
    const auto loaded = context_.loader.fetch(*next.lane, next.offset);
    if (loaded) handover_.offer(next, *loaded, *consumer);
    round.is_loading = !loaded && loaded.error() == Loader::Absence::Loading;
    if (round.is_loading) return round;
  }
  round.has_moved = true;
  return round;
}

Handover::Pick Dispatcher::next_in(Group& group, std::uint64_t taker,
                                   Matchmaker::Round& round) const {
  for (std::size_t rank = 0; rank < group.lanes.size(); ++rank) {
    Lane& lane = group.lanes[lane_by_rank(group, rank)];
    if (lane.ready_count() == 0) continue;
    if (group.queue->spec.order != PartitionOrder::ByKey) return {&lane, lane.next_ready()};
    if (const std::optional<Offset> next = next_by_key(lane, taker, round)) return {&lane, *next};
    if (round.is_loading || round.has_moved) break;
  }
  return {};
}

std::optional<Offset> Dispatcher::next_by_key(Lane& lane, std::uint64_t taker,
                                              Matchmaker::Round& round) const {
  if (!lane.key_order) lane.key_order = std::make_unique<KeyOrder>();
  KeyOrder& order = *lane.key_order;
  for (; round.work < offers_per_turn; ++round.work) {
    // Those that were backing off at the last stop hold their keys first.
    const std::optional<Offset> held = order.next_held(lane);
    if (const auto next = held ? std::nullopt : order.next_for(lane, taker)) return next;
    const std::optional<Offset> unseen = held ? held : order.next_unseen(lane);
    if (!unseen) return std::nullopt;
    const auto loaded = held ? context_.loader.fetch(lane, *held, lane.backing_off)
                             : context_.loader.fetch(lane, *unseen);
    if (loaded) order.see(lane, *unseen, loaded->message.ordering_key);
    round.is_loading = !loaded && loaded.error() == Loader::Absence::Loading;
    if (round.is_loading) return std::nullopt;
  }
  round.has_moved = true;
  return std::nullopt;
}

void Dispatcher::finish_drains(Group& group, const Matchmaker::Round& round) {
  const bool is_idle = !round.has_moved && !round.is_loading;
  if (!is_idle && group.selective_count == 0) return;
  if (!is_idle) Searcher::prepare(group);
  group.draining.remove_if([&](const Consumer& consumer) {
    if (!consumer.sink->is_ready() || (!is_idle && Searcher::lead_of(group, *consumer.selection))) {
      return false;
    }
    consumer.sink->on_drained();
    return true;
  });
}

void Dispatcher::see_to(Consumer& summoned) {
  if (summoned.waiter == nullptr) {
    roster_.isolate(summoned);
    return;
  }
  constexpr Millis pause(10);
  const ConsumerId id = summoned.id;
  summoned.waiter->on_turn();
  // It could not take the message, and asking again at once would spin.
  if (Consumer* still_there = roster_.find(id)) leases_.rest(*still_there, pause);
}

void Dispatcher::await_loader(Group& group) {
  if (!is_listed<AwaitingLoader>(group)) loading_.push_back(group);
}

void Dispatcher::tidy(Group& group) {
  const Retention::Outcome outcome = retention_.tidy(group);
  if (outcome == Retention::Outcome::Unfinished) context_.agenda.wake(group);
  if (outcome == Retention::Outcome::Loading) await_loader(group);
}

}  // namespace koine
