#include "core/leases.h"

#include <algorithm>

namespace koine {
namespace {

constexpr std::size_t expiries_per_turn = 4096;

bool is_past_limit(const Lane& lane, const Taken& taken) {
  const std::optional<std::uint32_t>& limit = lane.group->queue->rules.delivery_limit;
  return limit && taken.deliveries > *limit;
}

bool is_reader(const Group& group) {
  return group.queue->spec.kind == QueueKind::Log && !group.durable;
}

}  // namespace

void Leases::recover(Lane& lane) {
  std::vector<Offset> poisoned;
  for (const auto& [offset, taken] : lane.taken) {
    if (is_past_limit(lane, taken)) {
      poisoned.push_back(offset);
    } else {
      lane.returned.insert(Run::of(offset));
    }
  }
  std::ranges::sort(poisoned);
  for (const Offset offset : poisoned) context_.discard(lane, offset, DeathReason::DeliveryLimit);
}

void Leases::grant(Lane& lane, Offset offset, std::uint32_t body_size, Consumer* holder,
                   std::optional<Duration> duration) {
  Taken& taken = context_.recorder.record_delivered(lane, offset);
  taken.leased = true;
  taken.body_size = body_size;
  taken.holder = holder != nullptr ? holder->id : 0;
  if (holder != nullptr) {
    ++holder->unsettled_messages;
    holder->unsettled_bytes += body_size;
  }
  if (duration) {
    taken.deadline = context_.now.instant + *duration;
    deadlines_.emplace(taken.deadline, lane.id, offset);
  }
}

Answer<Barrier> Leases::settle(const LeaseToken& token, Settlement settlement) {
  Lane* lane = context_.state.find_lane(token.lane);
  if (lane == nullptr || token.epoch != context_.recorder.epoch()) return Error::StaleLease;
  const auto found = lane->taken.find(token.offset);
  if (found == lane->taken.end() || found->second.deliveries != token.delivery) {
    return Error::StaleLease;
  }
  Taken& taken = found->second;
  // A log's reader only goes forward.
  if (settlement == Settlement::Fail && is_reader(*lane->group)) settlement = Settlement::Accept;
  // A lease that ran out may still be accepted, as long as nobody else has been given the message.
  const bool was_leased = taken.leased;
  if (was_leased) end(*lane, token.offset, taken);
  if (settlement == Settlement::Accept || settlement == Settlement::Reject) {
    if (!was_leased) lane->group->remove_ready_bytes(taken.body_size);
    if (settlement == Settlement::Accept) {
      context_.recorder.record_settled(*lane, Run::of(token.offset));
    } else {
      context_.discard(*lane, token.offset, DeathReason::Rejected);
    }
  } else if (was_leased) {
    release(*lane, token.offset, taken, settlement);
  }
  return lane->group->queue->is_kept() ? context_.recorder.barrier() : 0;
}

void Leases::advance() {
  for (std::size_t count = 0; count < expiries_per_turn && deadline() <= context_.now.instant;
       ++count) {
    const auto [time, id, offset] = deadlines_.extract(deadlines_.begin()).value();
    Lane* lane = context_.state.find_lane(id);
    if (lane == nullptr) continue;
    Taken& taken = lane->taken.at(offset);
    end(*lane, offset, taken);
    release(*lane, offset, taken, Settlement::Fail);
  }
}

void Leases::end(Lane& lane, Offset offset, Taken& taken) {
  if (Consumer* holder = roster_.find(taken.holder)) {
    --holder->unsettled_messages;
    holder->unsettled_bytes -= taken.body_size;
    roster_.wake(*holder);
  }
  if (taken.deadline != never)
    deadlines_.erase({std::exchange(taken.deadline, never), lane.id, offset});
  taken.leased = false;
}

void Leases::release(Lane& lane, Offset offset, Taken& taken, Settlement settlement) {
  if (settlement == Settlement::Fail && is_past_limit(lane, taken)) {
    context_.discard(lane, offset, DeathReason::DeliveryLimit);
    return;
  }
  if (settlement != Settlement::Resend) taken.holder = 0;
  Group& group = *lane.group;
  group.add_ready_bytes(taken.body_size);
  if (settlement == Settlement::Fail) context_.recorder.record(record::Failed{lane.id, offset});
  lane.returned.insert(Run::of(offset));
  context_.agenda.wake(group);
  if (!group.has_cursors) return;
  for (Consumer& consumer : group.consumers) {
    if (consumer.cursors.empty()) continue;
    Offset& cursor = consumer.cursors[group.slot_of(lane)].returned;
    cursor = std::min(cursor, offset);
  }
}

}  // namespace koine
