#include "core/leases.h"

#include <algorithm>

#include "base/log/log.h"

namespace koine {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t expiries_per_turn = 4096;

bool is_past_limit(const Context& context, const Lane& lane, const Taken& taken) {
  const Queue& queue = *lane.group->queue;
  const std::optional<std::uint32_t>& limit = queue.rules.delivery_limit;
  return limit && taken.deliveries > *limit && !context.lacks_dead_letter_queue(queue);
}

bool has_last_attempt(const Queue& queue, const Taken& taken) {
  if (const auto& attempts = queue.handling().attempts) return taken.failures + 1 >= *attempts;
  return taken.last_resort && !queue.rules.delivery_limit &&
         taken.failures + 1 >= queue.last_resort_attempts.value_or(taken.last_resort->attempts);
}

template <typename Set>
Instant first_time_in(const Set& times) {
  return times.empty() ? never : std::get<Instant>(*times.begin());
}

bool is_reader(const Group& group) {
  return group.queue->spec.kind == QueueKind::Log && !group.durable;
}

}  // namespace

void Leases::recover(Lane& lane) {
  std::vector<Offset> poisoned;
  for (const auto& [offset, taken] : lane.taken) {
    if (taken.is_deferred) {
      lane.deferred.insert(Run::of(offset));
    } else if (is_past_limit(context_, lane, taken)) {
      poisoned.push_back(offset);
    } else if (taken.due > context_.now.wall) {
      start_backoff(lane, offset, taken);
    } else {
      lane.returned.insert(Run::of(offset));
    }
  }
  std::ranges::sort(poisoned);
  for (const Offset offset : poisoned) context_.discard(lane, offset, DeathReason::DeliveryLimit);
}

Taken& Leases::grant(Lane& lane, Offset offset, std::uint32_t body_size, Consumer* holder,
                     const TakeSpec& spec) {
  Taken& taken = context_.recorder.record_delivered(lane, offset);
  if (taken.first_delivered_at == WallTime()) taken.first_delivered_at = context_.now.wall;
  taken.leased = true;
  taken.delivered_at = context_.now.wall;
  taken.body_size = body_size;
  taken.last_resort = spec.last_resort;
  taken.holder = holder != nullptr ? holder->id : 0;
  if (holder != nullptr) {
    ++holder->unsettled_messages;
    holder->unsettled_bytes += body_size;
    if (taken.failures > 0) rest_after(*lane.group->queue, taken, *holder);
  }
  if (spec.lease_duration) {
    taken.deadline = context_.now.instant + *spec.lease_duration;
    deadlines_.emplace(taken.deadline, lane.id, offset);
  }
  return taken;
}

// A crash counts against all that the consumer held. So messages that are short of attempts go one
// at a time, and the one that causes the crashes takes no other with it.
void Leases::rest_after(const Queue& queue, const Taken& taken, Consumer& holder) {
  const std::optional<std::uint32_t>& attempts = queue.handling().attempts;
  if (!queue.handling().isolates_suspects || !attempts || *attempts > taken.failures + 4) return;
  rest(holder, *attempts > taken.failures + 2 ? 1s : 3s);
}

void Leases::rest(Consumer& consumer, Duration duration) {
  consumer.rests_until = context_.now.instant + duration;
  rests_.emplace(*consumer.rests_until, consumer.id);
}

void Leases::end_rests() {
  while (first_time_in(rests_) <= context_.now.instant) {
    if (Consumer* consumer = roster_.find(rests_.extract(rests_.begin()).value().second)) {
      consumer->rests_until.reset();
      roster_.wake(*consumer);
    }
  }
}

Taken* Leases::find(const LeaseToken& token) const {
  Lane* lane = context_.state.find_lane(token.lane);
  if (lane == nullptr || token.epoch != context_.recorder.epoch()) return nullptr;
  const auto found = lane->taken.find(token.offset);
  return found != lane->taken.end() && found->second.deliveries == token.delivery ? &found->second
                                                                                  : nullptr;
}

bool Leases::is_live(const LeaseToken& token) const {
  const Taken* taken = find(token);
  return taken != nullptr && taken->leased;
}

Answer<void> Leases::amend(const LeaseToken& token, const Table& headers) {
  if (!is_live(token)) return Error::StaleLease;
  const Amendment* earlier = context_.state.find_lane(token.lane)->amendment_of(token.offset);
  Table merged = decode_amended_headers(earlier != nullptr ? earlier->headers : ByteView());
  overlay(merged, headers);
  const std::string encoded = encode_amended_headers(merged);
  if (encoded.size() > amendment_size_max ||
      context_.state.remarks_size() + encoded.size() > remarks_size_max) {
    return Error::LimitReached;
  }
  context_.recorder.record(record::Amended{token.lane, token.offset, encoded});
  return {};
}

Answer<void> Leases::renew(const LeaseToken& token, Duration duration) {
  if (!is_live(token)) return Error::StaleLease;
  Taken* taken = find(token);
  deadlines_.erase({taken->deadline, token.lane, token.offset});
  taken->deadline = context_.now.instant + duration;
  deadlines_.emplace(taken->deadline, token.lane, token.offset);
  return {};
}

void Leases::accept_all(Group& group) {
  purge_backoffs(group);
  std::vector<LeaseToken> tokens;
  for (const Lane& lane : group.lanes) {
    for (const auto& [offset, taken] : lane.taken) {
      if (taken.leased || taken.is_deferred)
        tokens.push_back({lane.id, offset, context_.recorder.epoch(), taken.deliveries});
    }
  }
  for (const LeaseToken& token : tokens) std::ignore = settle(token, Settlement::Accept);
}

Answer<Barrier> Leases::settle(const LeaseToken& token, Settlement settlement) {
  Taken* found = find(token);
  if (found == nullptr) return Error::StaleLease;
  Taken& taken = *found;
  Lane* lane = context_.state.find_lane(token.lane);
  if (settlement == Settlement::Fail && stopping_) settlement = Settlement::Release;
  // A log's reader only goes forward.
  if (settlement == Settlement::Fail && is_reader(*lane->group)) settlement = Settlement::Accept;
  // A lease that ran out may still be accepted, as long as nobody else has been given the message.
  const bool was_leased = taken.leased;
  if (was_leased) end(*lane, token.offset, taken);
  if (settlement == Settlement::Accept || settlement == Settlement::Reject) {
    was_leased ? free_key(*lane, token.offset) : stop_waiting(*lane, token.offset, taken);
    if (settlement == Settlement::Accept) {
      context_.count(*lane->group->queue, &Tally::settled);
      context_.history.note(*lane, {Happening::Settled, token.offset, 1});
      context_.recorder.record_settled(*lane, Run::of(token.offset));
    } else {
      give_up(*lane, token.offset, taken, DeathReason::Rejected);
    }
  } else if (was_leased) {
    release(*lane, token.offset, taken, settlement);
  }
  return lane->group->queue->is_kept() ? context_.recorder.barrier() : 0;
}

Instant Leases::deadline() const {
  return std::min(
      {first_time_in(deadlines_), first_time_in(rests_),
       backoffs_.empty() ? never : context_.instant_of(std::get<WallTime>(*backoffs_.begin()))});
}

void Leases::advance() {
  end_rests();
  end_due_backoffs();
  for (std::size_t count = 0;
       count < expiries_per_turn && first_time_in(deadlines_) <= context_.now.instant; ++count) {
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
    holder->last_active_at = context_.now.wall;
    if (holder->rests_until && taken.failures > 0) {
      rests_.erase({*std::exchange(holder->rests_until, std::nullopt), holder->id});
    }
    roster_.wake(*holder);
  }
  if (taken.deadline != never)
    deadlines_.erase({std::exchange(taken.deadline, never), lane.id, offset});
  taken.leased = false;
  if (const auto hash = std::exchange(taken.key_hash, std::nullopt);
      hash && lane.group->key_holders.on_lease_ended(lane, *hash)) {
    lane.group->has_freed_keys = true;
    context_.agenda.wake(*lane.group);
  }
}

void Leases::free_key(Lane& lane, Offset offset) const {
  if (!lane.key_order) return;
  lane.key_order->on_lease_ended(offset);
  context_.agenda.wake(*lane.group);
}

void Leases::stop_waiting(Lane& lane, Offset offset, Taken& taken) {
  if (lane.backing_off.contains(offset)) {
    end_backoff(lane, offset, taken);
  } else if (const Entry* entry =
                 taken.is_deferred ? nullptr : lane.partition->index.find(offset)) {
    lane.group->remove_ready_bytes(entry->body_size);
  }
}

void Leases::note(const Lane& lane, Offset offset, const Taken& taken, Happening happening,
                  std::uint64_t value) const {
  const auto party = context_.parties.find(taken.client);
  context_.history.note(
      lane, {happening, offset, value, party != context_.parties.end() ? party->second : nullptr});
}

void Leases::give_up(Lane& lane, Offset offset, const Taken& taken, DeathReason reason) {
  if (taken.last_resort && !lane.group->queue->rules.dead_letter_exchange) {
    const Amendment* earlier = lane.amendment_of(offset);
    const std::string headers = earlier != nullptr ? earlier->headers : "";
    context_.recorder.record(record::Amended{lane.id, offset, headers, taken.last_resort->queue});
  }
  context_.discard(lane, offset, reason);
}

void Leases::release(Lane& lane, Offset offset, Taken& taken, Settlement settlement) {
  Group& group = *lane.group;
  const Queue& queue = *group.queue;
  if (settlement == Settlement::Fail) {
    context_.count(*group.queue, &Tally::failed);
    note(lane, offset, taken, Happening::Failed, taken.failures + 1);
  } else {
    note(lane, offset, taken,
         settlement == Settlement::Defer ? Happening::Deferred : Happening::Released, 0);
  }
  const bool is_out_of_attempts = settlement == Settlement::Fail && has_last_attempt(queue, taken);
  if (is_out_of_attempts && !queue.rules.dead_letter_exchange && !taken.last_resort &&
      queue.handling().spare_queue.empty()) {
    log::warning("queue '{}' dropped the message at offset {} after {} failed deliveries",
                 queue.name, offset, taken.failures + 1);
  }
  if (is_out_of_attempts ||
      (settlement == Settlement::Fail && is_past_limit(context_, lane, taken))) {
    free_key(lane, offset);
    give_up(lane, offset, taken, DeathReason::DeliveryLimit);
    return;
  }
  if (settlement == Settlement::Fail) context_.recorder.record(record::Failed{lane.id, offset});
  if (settlement == Settlement::Defer) context_.recorder.record(record::Deferred{lane.id, offset});
  if (const std::optional<Backoff>& backoff = queue.handling().backoff;
      backoff && settlement == Settlement::Fail && !taken.is_deferred) {
    back_off(lane, offset, taken, *backoff);
    return;
  }
  free_key(lane, offset);
  if (taken.is_deferred) {
    taken.holder = 0;
    lane.deferred.insert(Run::of(offset));
    return;
  }
  // Keeping it for its holder would make that consumer selective, which ordering keys rule out.
  if (settlement != Settlement::Resend || lane.key_order) taken.holder = 0;
  if (Consumer* holder = roster_.find(taken.holder)) roster_.isolate(*holder);
  make_ready(lane, offset, taken.body_size);
}

void Leases::make_ready(Lane& lane, Offset offset, std::uint32_t body_size) const {
  lane.group->add_ready_bytes(body_size);
  lane.returned.insert(Run::of(offset));
  lane.lowest_newly_returned = std::min(lane.lowest_newly_returned, offset);
  context_.agenda.wake(*lane.group);
}

}  // namespace koine
