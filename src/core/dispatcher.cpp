#include "core/dispatcher.h"

#include <algorithm>

#include "base/log.h"

namespace koine {
namespace {

/// Bounds on one turn, so that sockets and heartbeats get theirs.
constexpr std::size_t offers_per_turn = 8192;
constexpr std::size_t offers_per_group = 256;
constexpr std::size_t expiries_per_turn = 4096;

/// The lane whose turn it is, or null if no message is ready.
Lane* next_lane(Group& group) {
  for (std::size_t tried = 0; tried < group.lanes.size(); ++tried) {
    Lane& lane = group.lanes[group.next_lane];
    if (++group.next_lane == group.lanes.size()) group.next_lane = 0;
    if (lane.ready_count() > 0) return &lane;
  }
  return nullptr;
}

/// The consumer whose turn it is, or null. Those that are full leave the line until woken.
Consumer* next_consumer(Group& group) {
  for (auto& [priority, line] : group.lines) {
    for (; !line.empty(); line.pop_front()) {
      Consumer& consumer = line.front();
      if (!consumer.has_credit() || !consumer.sink->is_ready()) continue;
      return &consumer;
    }
  }
  return nullptr;
}

}  // namespace

Dispatcher::Dispatcher(State& state, Recorder& recorder, Loader& loader, const HostLimits& limits,
                       const Now& now)
    : state_(state),
      recorder_(recorder),
      loader_(loader),
      limits_(limits),
      now_(now),
      horizons_(recorder, now) {}

void Dispatcher::resume_after_recovery() {
  for (const auto& [id, queue] : state_.queues()) {
    for (const auto& group : queue->groups) {
      for (Lane& lane : group->lanes) {
        for (const auto& taken : lane.taken) lane.returned.insert(Run::of(taken.first));
        horizons_.inherit(lane);
      }
    }
  }
}

Answer<Consumer*> Dispatcher::add_consumer(Group& group, const ConsumerSpec& spec, Sink& sink) {
  if (!group.consumers.empty() && (spec.exclusive || group.consumers.front().spec.exclusive)) {
    return Error::ConsumerConflict;
  }
  if (consumers_.size() >= limits_.consumers) return Error::LimitReached;
  Consumer& consumer = *(consumers_[next_consumer_] = std::make_unique<Consumer>());
  consumer.id = next_consumer_++;
  consumer.spec = spec;
  consumer.group = &group;
  consumer.sink = &sink;
  group.consumers.push_back(consumer);
  ++group.consumer_count;
  wake(consumer);
  return &consumer;
}

void Dispatcher::remove_consumer(Consumer& consumer) {
  Group& group = *consumer.group;
  --group.consumer_count;
  consumers_.erase(ConsumerId{consumer.id});
  std::erase_if(group.lines, [](const auto& line) { return line.second.empty(); });
}

void Dispatcher::cancel_consumers(Group& group) {
  while (!group.consumers.empty()) {
    Sink& sink = *group.consumers.front().sink;
    remove_consumer(group.consumers.front());
    sink.on_cancelled();
  }
}

void Dispatcher::wake(Consumer& consumer) {
  if (is_listed<InLine>(consumer)) return;
  consumer.group->lines[consumer.spec.priority].push_back(consumer);
  wake(*consumer.group);
}

Answer<bool> Dispatcher::pull(Group& group, const TakeSpec& spec, Sink& sink) {
  while (Lane* lane = next_lane(group)) {
    const Offer outcome = offer(*lane, spec, sink, nullptr);
    if (outcome == Offer::Loading) return Error::Busy;
    if (outcome != Offer::Dropped) return true;
  }
  return false;
}

void Dispatcher::advance() {
  expire_leases();
  if (std::exchange(loader_progress_, loader_.progress()) != loader_.progress()) {
    awake_.splice(awake_.begin(), loading_);
  }
  for (std::size_t offers = 0; offers < offers_per_turn && !awake_.empty();) {
    Group& group = awake_.front();
    awake_.pop_front();
    offers += serve(group);
  }
  horizons_.close_quiet();
}

Instant Dispatcher::deadline() const {
  if (!awake_.empty()) return now_.instant;
  return std::min(horizons_.deadline(),
                  lease_deadlines_.empty() ? never : std::get<Instant>(*lease_deadlines_.begin()));
}

std::size_t Dispatcher::serve(Group& group) {
  for (std::size_t offers = 1; offers <= offers_per_group; ++offers) {
    Consumer* consumer = next_consumer(group);
    Lane* lane = consumer != nullptr ? next_lane(group) : nullptr;
    if (lane == nullptr) return offers;
    switch (offer(*lane, consumer->spec.take, *consumer->sink, consumer)) {
      case Offer::Taken:
        if (group.consumer_count > 1) {
          unlist<InLine>(*consumer);
          group.lines[consumer->spec.priority].push_back(*consumer);
        }
        break;
      case Offer::Declined: unlist<InLine>(*consumer); break;
      case Offer::Loading: loading_.push_back(group); return offers;
      case Offer::Dropped: break;
    }
  }
  wake(group);
  return offers_per_group;
}

Dispatcher::Offer Dispatcher::offer(Lane& lane, const TakeSpec& spec, Sink& sink,
                                    Consumer* consumer) {
  const Offset offset = lane.next_ready();
  const auto loaded = loader_.fetch(lane, offset);
  if (!loaded) {
    if (loaded.error() == Loader::Absence::Loading) return Offer::Loading;
    quarantine(lane, offset);
    return Offer::Dropped;
  }
  const Taken before = lane.returned.empty() ? Taken{} : lane.taken.at(offset);
  Delivery delivery{.message = loaded->message.raw,
                    .stored_at = loaded->message.stored_at,
                    .lease = {lane.id, offset, recorder_.epoch(), before.deliveries + 1},
                    .redelivered = before.deliveries > 0 || offset < lane.horizon_state.inherited,
                    .failures = before.failures};
  if (lane.group->queue->is_kept()) {
    delivery.barrier = recorder_.barrier_of(loaded->entry.position);
    if (lane.group->durable) {
      delivery.barrier = std::max(delivery.barrier, horizons_.cover(lane, offset));
    }
  }
  if (!sink.deliver(delivery)) return Offer::Declined;
  recorder_.demand(delivery.barrier);
  if (spec.settle_on_delivery) {
    recorder_.record_settled(lane, Run::of(offset));
    return Offer::Taken;
  }
  Taken& taken = recorder_.record_delivered(lane, offset);
  taken.leased = true;
  if (consumer != nullptr) {
    taken.holder = consumer->id;
    taken.body_size = loaded->entry.body_size;
    ++consumer->unsettled_messages;
    consumer->unsettled_bytes += taken.body_size;
  }
  if (spec.lease_duration) {
    taken.deadline = now_.instant + *spec.lease_duration;
    lease_deadlines_.emplace(taken.deadline, lane.id, offset);
  }
  return Offer::Taken;
}

void Dispatcher::quarantine(Lane& lane, Offset offset) {
  const Entry* entry = lane.partition->index.find(offset);
  log::error("queue '{}' lost the message at offset {}: its {} bytes at position {} are damaged",
             lane.group->queue->name, offset, entry != nullptr ? entry->size : 0,
             entry != nullptr ? entry->position : 0);
  ++damaged_count_;
  recorder_.record_settled(lane, Run::of(offset));
}

Answer<Barrier> Dispatcher::settle(const LeaseToken& token, Settlement settlement) {
  Lane* lane = state_.find_lane(token.lane);
  if (lane == nullptr || token.epoch != recorder_.epoch()) return Error::StaleLease;
  const auto found = lane->taken.find(token.offset);
  if (found == lane->taken.end() || found->second.deliveries != token.delivery) {
    return Error::StaleLease;
  }
  // A lease that ran out may still be accepted, as long as nobody else has been given the message.
  const bool was_leased = found->second.leased;
  if (was_leased) end_lease(*lane, token.offset, found->second);
  if (settlement == Settlement::Accept || settlement == Settlement::Reject) {
    recorder_.record_settled(*lane, Run::of(token.offset));
  } else if (was_leased) {
    release(*lane, token.offset, settlement == Settlement::Fail);
  }
  return lane->group->queue->is_kept() ? recorder_.barrier() : 0;
}

void Dispatcher::end_lease(Lane& lane, Offset offset, Taken& taken) {
  if (const auto holder = consumers_.find(taken.holder); holder != consumers_.end()) {
    Consumer& consumer = *holder->second;
    --consumer.unsettled_messages;
    consumer.unsettled_bytes -= taken.body_size;
    wake(consumer);
  }
  if (taken.deadline != never) lease_deadlines_.erase({taken.deadline, lane.id, offset});
  taken = {.deliveries = taken.deliveries, .failures = taken.failures};
}

void Dispatcher::release(Lane& lane, Offset offset, bool counted) {
  if (counted) recorder_.record(record::Failed{lane.id, offset});
  lane.returned.insert(Run::of(offset));
  wake(*lane.group);
}

void Dispatcher::expire_leases() {
  for (std::size_t count = 0; count < expiries_per_turn && !lease_deadlines_.empty(); ++count) {
    const auto [deadline, id, offset] = *lease_deadlines_.begin();
    if (deadline > now_.instant) return;
    lease_deadlines_.erase(lease_deadlines_.begin());
    Lane* lane = state_.find_lane(id);
    if (lane == nullptr) continue;
    end_lease(*lane, offset, lane->taken.at(offset));
    release(*lane, offset, true);
  }
}

}  // namespace koine
