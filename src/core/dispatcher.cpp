#include "core/dispatcher.h"

#include <algorithm>

#include "core/turns.h"

namespace koine {
namespace {

/// Bounds on one turn, so that sockets and heartbeats get theirs.
constexpr std::size_t offers_per_turn = 8192;
constexpr std::size_t offers_per_group = 256;

/// A reader may ask for a time within a stretch, or for an offset that is still to come.
bool is_before(const LogStart& start, Offset offset, const StoredMessage& message) {
  return (start.kind == LogStart::Kind::AtTime && message.stored_at < start.time) ||
         (start.kind == LogStart::Kind::AtOffset && offset < start.offset);
}

}  // namespace

void Dispatcher::recover(Lane& lane) {
  leases_.recover(lane);
  horizons_.inherit(lane);
}

Answer<bool> Dispatcher::pull(Group& group, const TakeSpec& spec, Sink& sink) {
  context_.agenda.wake(group);
  refresh(group);
  for (std::size_t offers = 0; offers < offers_per_turn; ++offers) {
    const Pick next = pick(group, nullptr);
    if (next.lane == nullptr) return false;
    const Offer outcome = offer(next, spec, sink, nullptr);
    if (outcome == Offer::Loading) return Error::Busy;
    if (outcome != Offer::Dropped) return true;
  }
  context_.agenda.is_awaited = true;
  return Error::Busy;
}

void Dispatcher::refresh(Group& group) {
  if (group.queue->is_watched && Roster::next_in(group) == nullptr) tidy(group);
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
  // Consumers that have passed over all that is ready stand aside, and keep their place.
  List<Consumer, InLine> aside;
  std::size_t offers = 0;
  Offer outcome = Offer::Taken;
  while (offers < offers_per_group && outcome != Offer::Loading) {
    Consumer* consumer = Roster::next_in(group);
    if (consumer == nullptr) break;
    const Pick next = pick(group, consumer);
    if (next.lane == nullptr) {
      if (consumer->cursors.empty()) break;
      unlist<InLine>(*consumer);
      aside.push_front(*consumer);
      continue;
    }
    ++offers;
    outcome = offer(next, consumer->spec.take, *consumer->sink, consumer);
    if (outcome == Offer::Taken) Roster::end_turn(*consumer);
    if (outcome == Offer::Declined) unlist<InLine>(*consumer);
    if (outcome == Offer::PassedOver) pass_over(*consumer, next);
  }
  while (!aside.empty()) {
    Consumer& consumer = aside.front();
    aside.pop_front();
    group.lines[consumer.spec.priority].push_front(consumer);
  }
  if (outcome == Offer::Loading) {
    await_loader(group);
  } else if (offers == offers_per_group) {
    context_.agenda.wake(group);
  } else if (group.queue->is_watched) {
    const std::uint64_t ready = group.ready_count();
    tidy(group);
    offers += ready - group.ready_count();
  }
  return offers + 1;
}

void Dispatcher::await_loader(Group& group) {
  if (!is_listed<AwaitingLoader>(group)) loading_.push_back(group);
}

void Dispatcher::tidy(Group& group) {
  const Retention::Outcome outcome = retention_.tidy(group);
  if (outcome == Retention::Outcome::Unfinished) context_.agenda.wake(group);
  if (outcome == Retention::Outcome::Loading) await_loader(group);
}

Dispatcher::Pick Dispatcher::pick(Group& group, const Consumer* consumer) {
  for (std::size_t rank = 0; rank < group.lanes.size(); ++rank) {
    const std::size_t slot = lane_by_rank(group, rank);
    Lane& lane = group.lanes[slot];
    if (lane.ready_count() == 0) continue;
    if (consumer == nullptr || consumer->cursors.empty()) return {&lane, lane.next_ready()};
    if (const auto offset = lane.next_ready(consumer->cursors[slot])) return {&lane, *offset};
  }
  return {};
}

Dispatcher::Offer Dispatcher::offer(Pick pick, const TakeSpec& spec, Sink& sink,
                                    Consumer* consumer) {
  Lane& lane = *pick.lane;
  const Offset offset = pick.offset;
  const Queue& queue = *lane.group->queue;
  const auto loaded = context_.loader.fetch(lane, offset);
  if (!loaded) return loaded.error() == Loader::Absence::Loading ? Offer::Loading : Offer::Dropped;
  const StoredMessage& message = loaded->message;
  // A time to live of 0 allows a consumer that is waiting, and no more.
  const WallTime latest = context_.now.wall - Millis(consumer != nullptr ? 1 : 0);
  if (queue.is_watched && Retention::expiry_of(queue, message) <= latest) {
    retention_.discard(lane, offset, DeathReason::Expired);
    return Offer::Dropped;
  }
  const Taken before = lane.returned.contains(offset) ? lane.taken.at(offset) : Taken{};
  if (consumer != nullptr && (is_for_another(*consumer, before, message) ||
                              is_before(consumer->spec.log_start, offset, message))) {
    return Offer::PassedOver;
  }
  const Delivery delivery{
      .message = message.raw,
      .stored_at = message.stored_at,
      .lease = {lane.id, offset, context_.recorder.epoch(), before.deliveries + 1},
      .redelivered = before.deliveries > 0 || offset < lane.horizon_state.inherited,
      .failures = before.failures,
      .barrier = barrier_of(pick, loaded->entry),
      .queue = &queue.spec,
      .trail = message.trail};
  if (!sink.deliver(delivery)) return Offer::Declined;
  context_.recorder.demand(delivery.barrier);
  lane.group->remove_ready_bytes(loaded->entry.body_size);
  end_turn_of(lane, before.deliveries > 0);
  if (spec.settle_on_delivery) {
    context_.recorder.record_settled(lane, Run::of(offset));
  } else {
    leases_.grant(lane, offset, loaded->entry.body_size, consumer, spec.lease_duration);
  }
  return Offer::Taken;
}

bool Dispatcher::is_for_another(const Consumer& consumer, const Taken& taken,
                                const StoredMessage& message) const {
  const ConsumerSpec& spec = consumer.spec;
  return (taken.holder != 0 && taken.holder != consumer.id &&
          roster_.find(taken.holder) != nullptr) ||
         (spec.not_from != 0 && spec.not_from == message.origin);
}

void Dispatcher::pass_over(Consumer& consumer, Pick pick) {
  Group& group = *consumer.group;
  group.has_cursors = true;
  consumer.cursors.resize(group.lanes.size());
  Cursor& cursor = consumer.cursors[group.slot_of(*pick.lane)];
  (pick.lane->returned.contains(pick.offset) ? cursor.returned : cursor.fresh) = pick.offset + 1;
}

Barrier Dispatcher::barrier_of(Pick pick, const Entry& entry) {
  const Group& group = *pick.lane->group;
  if (!group.queue->is_kept()) return 0;
  const Barrier stored = context_.recorder.barrier_of(entry.position);
  return group.durable ? std::max(stored, horizons_.cover(*pick.lane, pick.offset)) : stored;
}

}  // namespace koine
