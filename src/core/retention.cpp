#include "core/retention.h"

#include <algorithm>

#include "core/turns.h"

namespace koine {
namespace {

constexpr std::size_t drops_per_call = 4096;

std::uint64_t count_ready_bytes(const Group& group) {
  std::uint64_t bytes = 0;
  for (const Lane& lane : group.lanes) {
    lane.partition->index.for_each([](const IndexPage&) { return true; },
                                   [&](Offset offset, const Entry& entry) {
                                     if (lane.is_ready(offset)) bytes += entry.body_size;
                                   });
  }
  return bytes;
}

bool overflows(const Group& group, const QueueRules& rules) {
  return (rules.max_messages && group.ready_count() > *rules.max_messages) ||
         (rules.max_bytes && group.ready_bytes > *rules.max_bytes);
}

void uncount_ready(Lane& lane, Offset offset) {
  if (const Entry* entry = lane.partition->index.find(offset)) {
    lane.group->remove_ready_bytes(entry->body_size);
  }
}

Lane* first_ready_lane(Group& group) {
  for (std::size_t rank = 0; rank < group.lanes.size(); ++rank) {
    Lane& lane = group.lanes[lane_by_rank(group, rank)];
    if (lane.ready_count() > 0) return &lane;
  }
  return nullptr;
}

}  // namespace

void Retention::watch(Queue& queue) const {
  if (queue.spec.kind == QueueKind::Log) return;
  const QueueRules& rules = queue.rules;
  const bool counts_bytes = rules.max_bytes || rules.pause_above_bytes;
  if (Group* work = queue.work_group(); work != nullptr) {
    work->ready_bytes = counts_bytes ? std::optional(count_ready_bytes(*work)) : std::nullopt;
  }
  if (!rules.pause_above_bytes) queue.resume_publishers();
  // Any recovered message may have a time to live of its own.
  queue.is_watched = counts_bytes || rules.max_messages || rules.message_ttl || rules.max_age ||
                     queue.has_tokens ||
                     std::ranges::any_of(queue.partitions, [](const Partition& partition) {
                       return partition.index.first() < partition.index.end();
                     });
  for (const auto& group : queue.groups) queue.is_watched |= group->rules.message_ttl.has_value();
  for (const auto& group : queue.groups) {
    for (Lane& lane : group->lanes) lane.checked_head = {};
    context_.agenda.wake(*group);
  }
}

Retention::Outcome Retention::tidy(Group& group) {
  Queue& queue = *group.queue;
  if (!queue.is_watched) return Outcome::Done;
  Outcome outcome = drop_overflow(group);
  for (Lane& lane : group.lanes) {
    if (outcome == Outcome::Done) outcome = drop_expired(lane);
  }
  if (group.ready_bytes && *group.ready_bytes <= queue.rules.resume_at_bytes.value_or(
                                                     queue.rules.pause_above_bytes.value_or(0))) {
    queue.resume_publishers();
  }
  return outcome;
}

void Retention::expire(const Context& context, Lane& lane, Offset offset, bool is_aged) {
  if (!lane.deferred.contains(offset)) uncount_ready(lane, offset);
  if (is_aged) {
    if (!lane.group->is_keeper()) {
      context.count(*lane.group->queue, &Tally::dropped);
      context.history.note(lane, {Happening::Aged, offset});
    }
    context.recorder.record_settled(lane, Run::of(offset));
  } else {
    context.discard(lane, offset, DeathReason::Expired);
  }
}

void Retention::advance() {
  while (const std::optional<Id> id = timers_.take_due(context_.now.instant)) {
    for (const auto& group : context_.state.find_queue(*id)->groups) context_.agenda.wake(*group);
  }
}

Retention::Outcome Retention::drop_overflow(Group& group) const {
  const QueueRules& rules = group.queue->rules;
  if (&group != group.queue->work_group() || group.queue->awaits_workers() ||
      rules.overflow.value_or(Overflow::DropOldest) != Overflow::DropOldest) {
    return Outcome::Done;
  }
  for (std::size_t drops = 0; overflows(group, rules); ++drops) {
    if (drops == drops_per_call) return Outcome::Unfinished;
    // The head is what would be delivered next, which in a priority queue is of the highest.
    Lane* lane = first_ready_lane(group);
    if (lane == nullptr) break;
    end_turn_of(*lane, !lane->returned.empty());
    uncount_ready(*lane, lane->next_ready());
    context_.discard(*lane, lane->next_ready(), DeathReason::Overflowed);
  }
  return Outcome::Done;
}

Retention::Outcome Retention::drop_expired(Lane& lane) {
  const Queue& queue = *lane.group->queue;
  CheckedHead& head = lane.checked_head;
  for (std::size_t drops = 0; lane.ready_count() > 0; ++drops) {
    if (drops == drops_per_call) return Outcome::Unfinished;
    if (const Offset offset = lane.next_ready(); offset != head.offset) {
      const auto loaded = context_.loader.fetch(lane, offset);
      if (!loaded && loaded.error() == Loader::Absence::Loading) return Outcome::Loading;
      if (!loaded) continue;
      head = {offset, expiry_of(*lane.group, loaded->message),
              is_aged(*lane.group, loaded->message)};
    }
    if (head.expiry == WallTime::max()) break;
    if (head.expiry > context_.now.wall) {
      timers_.set(queue.id, context_.instant_of(head.expiry));
      break;
    }
    expire(context_, lane, head.offset, head.is_aged);
  }
  return Outcome::Done;
}

}  // namespace koine
