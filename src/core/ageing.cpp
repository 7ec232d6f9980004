#include "core/ageing.h"

namespace koine {
namespace {

using namespace std::chrono_literals;

/// Bounds how far a search by time has to read.
constexpr Offset messages_per_mark = 1024;
constexpr std::size_t looks_per_turn = 64;
/// A partition is looked at before its time once it is over its size by this share.
constexpr std::uint64_t excess_share = 16;

bool is_subscription(const Group& group) {
  return group.durable && !group.name.empty() && !group.is_keeper();
}

bool has_subscription(const Queue& queue) {
  return std::ranges::any_of(queue.groups, [](const auto& it) { return is_subscription(*it); });
}

bool needs_ageing(const Queue& queue) {
  return queue.keeping ||
         (queue.work_group() != nullptr && !queue.is_worked && has_subscription(queue));
}

Millis look_interval_of(const Queue& queue) {
  const Keeping keeping = keeping_of(queue);
  const Millis shortest = std::min(keeping.keep_for, keeping.max_age.value_or(duration_max));
  return std::clamp<Millis>(shortest / 8, 50ms, keeping.partition_bytes ? 1s : 60s);
}

}  // namespace

Keeping keeping_of(const Queue& queue) {
  if (!queue.keeping) return {unworked_time};
  Keeping keeping = *queue.keeping;
  const Handling& handling = queue.handling();
  // A topic that keeps its messages until they are too old goes on doing so.
  if (handling.retention && keeping.max_age == keeping.keep_for)
    keeping.keep_for = *handling.retention;
  keeping.keep_for = handling.keep_for.value_or(keeping.keep_for);
  if (handling.keep_for && keeping.max_age)
    keeping.max_age = std::max(*keeping.max_age, keeping.keep_for);
  if (handling.retention) keeping.max_age = handling.retention;
  return keeping;
}

void Ageing::watch(Queue& queue) {
  queue.is_ageing = needs_ageing(queue);
  if (queue.is_ageing) set_timer(queue, {});
}

void Ageing::on_appended(Partition& partition) {
  Queue& queue = *partition.queue;
  const Offset marked = partition.marks.empty() ? 0 : partition.marks.back().offset;
  if (partition.index.end() >= marked + messages_per_mark) mark(partition);
  if (!queue.has_ageing_timer) set_timer(queue, look_interval_of(queue));
  if (!queue.keeping || !queue.keeping->partition_bytes) return;
  const std::uint64_t limit = *queue.keeping->partition_bytes;
  if (partition.index.body_bytes() > limit + (limit / excess_share)) set_timer(queue, {});
}

void Ageing::drop(Partition& partition, Offset before) const {
  for (const auto& group : partition.queue->groups) {
    leases_.accept_run(group->lanes[partition.slot], {0, before});
  }
}

void Ageing::advance() {
  for (std::size_t looks = 0; looks < looks_per_turn;) {
    const std::optional<Id> id = timers_.take_due(context_.now.instant);
    if (!id) return;
    Queue& queue = *context_.state.find_queue(*id);
    queue.has_ageing_timer = false;
    queue.is_ageing = needs_ageing(queue);
    looks += queue.partitions.size();
    if (!queue.is_ageing) continue;
    const bool is_read = queue.is_worked || has_subscription(queue);
    bool has_messages = false;
    for (Partition& partition : queue.partitions) {
      if (partition.index.first() == partition.index.end()) continue;
      has_messages = true;
      mark(partition);
      age(partition, is_read);
    }
    if (has_messages) set_timer(queue, look_interval_of(queue));
  }
}

void Ageing::set_timer(Queue& queue, Duration delay) {
  queue.has_ageing_timer = true;
  timers_.set(queue.id, context_.now.instant + delay);
}

void Ageing::mark(Partition& partition) const {
  const TimeMark last = partition.marks.empty() ? TimeMark{} : partition.marks.back();
  if (last.offset == partition.index.end()) return;
  context_.recorder.record(record::TimeMarked{partition.id, partition.index.end(),
                                              std::max(context_.now.wall, last.time)});
}

void Ageing::age(Partition& partition, bool is_read) const {
  const Queue& queue = *partition.queue;
  const Keeping keeping = keeping_of(queue);
  if (keeping.partition_bytes) {
    MessageIndex& index = partition.index;
    drop(partition, std::min(index.first_within(*keeping.partition_bytes), index.end() - 1));
  }
  const Offset too_old = keeping.max_age ? end_of_aged(partition, *keeping.max_age) : 0;
  const Offset kept_enough = is_read ? end_of_aged(partition, keeping.keep_for) : 0;
  for (const auto& group : queue.groups) {
    Lane& lane = group->lanes[partition.slot];
    const bool is_work = group->name.empty();
    if (!is_work || !queue.is_worked || !keeping.spares_work)
      leases_.accept_run(lane, {0, too_old});
    if (group->is_keeper()) leases_.accept_run(lane, {0, kept_enough});
  }
  for (const auto& group : queue.groups) {
    const bool holds_nothing_itself =
        group->name.empty() ? !queue.is_worked : !group->durable && queue.keeping;
    if (holds_nothing_itself) follow_others(group->lanes[partition.slot], kept_enough);
  }
  // These say nothing of any message that is left, so dropping them needs no record.
  std::vector<TimeMark>& marks = partition.marks;
  const auto needed =
      std::ranges::upper_bound(marks, partition.index.first(), {}, &TimeMark::offset);
  marks.erase(marks.begin(), needed);
}

void Ageing::follow_others(Lane& lane, Offset before) const {
  const Run aged{lane.floor(), before};
  if (aged.first >= aged.end) return;
  OffsetSet unheld;
  unheld.insert(aged);
  for (const auto& other : lane.group->queue->groups) {
    if (is_subscription(*other)) other->lanes[lane.slot()].subtract_from(unheld, aged);
  }
  unheld.for_each_run(aged, [&](Run run) {
    leases_.accept_run(lane, run);
    return true;
  });
}

Offset Ageing::end_of_aged(const Partition& partition, Millis age) const {
  const auto young =
      std::ranges::upper_bound(partition.marks, context_.now.wall - age, {}, &TimeMark::time);
  return young == partition.marks.begin() ? 0 : std::prev(young)->offset;
}

}  // namespace koine
