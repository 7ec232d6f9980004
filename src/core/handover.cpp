#include "core/handover.h"

#include <algorithm>

#include "core/turns.h"

namespace koine {
namespace {

/// A reader may ask for a time within a stretch, or for an offset that is still to come.
bool is_before(const LogStart& start, Offset offset, const StoredMessage& message) {
  return (start.kind == LogStart::Kind::AtTime && message.stored_at < start.time) ||
         (start.kind == LogStart::Kind::AtOffset && offset < start.offset);
}

}  // namespace

Delivery Handover::describe(const Context& context, Pick pick, const StoredMessage& message) {
  static const Taken never_taken;
  const Lane& lane = *pick.lane;
  const Offset offset = pick.offset;
  const Queue& queue = *lane.group->queue;
  const Taken& before = lane.fresh.contains(offset) ? never_taken : lane.taken.at(offset);
  const Amendment* amendment = lane.amendment_of(offset);
  return {.message = message.raw,
          .stored_at = message.stored_at,
          .lease = {lane.id, offset, context.recorder.epoch(), before.deliveries + 1},
          .redelivered = before.deliveries > 0 || offset < lane.horizon_state.inherited,
          .failures = before.failures,
          .queue = &queue.spec,
          .is_kept = queue.is_kept(),
          .trail = message.trail,
          .ordering_key = message.ordering_key,
          .first_delivered_at = before.first_delivered_at != WallTime() ? before.first_delivered_at
                                                                        : context.now.wall,
          .place = {lane.slot(), offset},
          .is_deferred = before.is_deferred,
          .amended_headers = amendment != nullptr ? amendment->headers : ByteView()};
}

Handover::Outcome Handover::offer(Pick pick, const Loader::Loaded& loaded, Consumer& consumer) {
  if (consumer.waiter != nullptr) {
    Roster::end_turn(consumer);
    context_.agenda.summoned = &consumer;
    return Outcome::Summoned;
  }
  if (is_before(consumer.spec.log_start, pick.offset, loaded.message)) {
    context_.recorder.record_settled(*pick.lane, Run::of(pick.offset));
    return Outcome::Dropped;
  }
  const std::string_view key = loaded.message.ordering_key;
  const bool keeps_key = consumer.spec.key_use == KeyUse::Keeps && !key.empty();
  if (keeps_key && consumer.selection->owner == nullptr) {
    context_.agenda.summoned = &consumer;
    return Outcome::Summoned;
  }
  const Outcome outcome = offer(pick, loaded, consumer.spec.take, *consumer.sink, &consumer);
  if (outcome == Outcome::Taken) Roster::end_turn(consumer);
  if (outcome == Outcome::Taken && keeps_key) {
    consumer.group->key_holders.keep(*pick.lane, pick.offset, key, consumer);
  }
  if (outcome == Outcome::Declined) unlist<InLine>(consumer);
  return outcome;
}

Handover::Outcome Handover::offer(Pick pick, const Loader::Loaded& loaded, const TakeSpec& spec,
                                  Sink& sink, Consumer* consumer) {
  Lane& lane = *pick.lane;
  const Offset offset = pick.offset;
  const Queue& queue = *lane.group->queue;
  const StoredMessage& message = loaded.message;
  // A time to live of 0 allows a consumer that is waiting, and no more.
  const WallTime latest = context_.now.wall - Millis(consumer != nullptr ? 1 : 0);
  if (queue.is_watched && Retention::expiry_of(*lane.group, message) <= latest) {
    Retention::expire(context_, lane, offset, Retention::is_aged(*lane.group, message));
    return Outcome::Dropped;
  }
  Delivery delivery = describe(context_, pick, message);
  delivery.barrier = barrier_of(pick, loaded.entry);
  if (!sink.deliver(delivery)) return Outcome::Declined;
  context_.recorder.demand(delivery.barrier);
  Party* const party = consumer != nullptr ? consumer->party : sink.party();
  context_.count_delivered(*lane.group, party);
  if (delivery.redelivered) context_.count(*lane.group->queue, &Tally::redelivered);
  context_.history.note(
      lane, {spec.settle_on_delivery ? Happening::Taken : Happening::Delivered, offset,
             delivery.lease.delivery, party, consumer,
             context_.history.is_fading(loaded.entry.position) ? &message.raw : nullptr});
  if (consumer != nullptr) {
    ++consumer->delivered_count;
    consumer->last_active_at = context_.now.wall;
  }

  if (!delivery.is_deferred) lane.group->remove_ready_bytes(loaded.entry.body_size);
  end_turn_of(lane, delivery.lease.delivery > 1);
  if (spec.settle_on_delivery) {
    context_.count(*lane.group->queue, &Tally::settled);
    context_.recorder.record_settled(lane, Run::of(offset));
  } else {
    leases_.grant(lane, offset, loaded.entry.body_size, consumer, spec).client =
        party != nullptr ? party->id : 0;
    // A deferred message has left its key's order.
    if (lane.key_order && !delivery.is_deferred)
      lane.key_order->on_leased(offset, message.ordering_key, spec.taker);
  }
  return Outcome::Taken;
}

Barrier Handover::barrier_of(Pick pick, const Entry& entry) {
  const Group& group = *pick.lane->group;
  if (!group.queue->is_kept()) return 0;
  const Barrier stored = context_.recorder.barrier_of(entry.position);
  return group.durable ? std::max(stored, horizons_.cover(*pick.lane, pick.offset)) : stored;
}

}  // namespace koine
