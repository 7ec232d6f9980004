#include "core/logs.h"

#include <algorithm>

namespace koine {
namespace {

using namespace std::chrono_literals;

/// A stretch ends after this many messages or this long.
constexpr Offset stretch_messages = 1024;
constexpr Millis stretch_time = 60s;
/// A log over its size gives up this share more than it must, so that it is not trimmed each time.
constexpr std::uint64_t slack_share = 16;
constexpr std::uint64_t slack_max = 4 * mebibyte;
constexpr std::size_t stretches_per_turn = 64;

}  // namespace

void Logs::watch(Queue& queue) {
  if (queue.spec.kind != QueueKind::Log) return;
  for (Partition& partition : queue.partitions) {
    trim_by_size(partition);
    trim_by_age(partition);
  }
}

void Logs::on_appended(Partition& partition) {
  const Offset offset = partition.index.end() - 1;
  const WallTime now = context_.now.wall;
  const std::vector<TimeMark>& marks = partition.marks;
  const Millis time_max =
      std::min(stretch_time, partition.queue->rules.max_age.value_or(stretch_time));
  if (marks.empty() || offset >= marks.back().offset + stretch_messages ||
      now >= marks.back().time + time_max) {
    const WallTime time = marks.empty() ? now : std::max(now, marks.back().time);
    context_.recorder.record(record::TimeMarked{partition.id, offset, time});
    trim_by_age(partition);
  }
  trim_by_size(partition);
}

Offset Logs::offset_of(const Partition& partition, const LogStart& start) {
  const Offset end = partition.index.end();
  switch (start.kind) {
    case LogStart::Kind::Next: return end;
    case LogStart::Kind::Last: return std::max<Offset>(end, 1) - 1;
    case LogStart::Kind::AtOffset: return start.offset;
    case LogStart::Kind::AtTime: {
      const auto late = std::ranges::lower_bound(partition.marks, start.time, {}, &TimeMark::time);
      return late == partition.marks.begin() ? 0 : std::prev(late)->offset;
    }
  }
  KOINE_UNREACHABLE();
}

void Logs::advance() {
  if (const std::optional<Id> id = timers_.take_due(context_.now.instant)) {
    for (Partition& partition : context_.state.find_queue(*id)->partitions) trim_by_age(partition);
  }
}

void Logs::trim_by_size(Partition& partition) const {
  const std::optional<std::uint64_t>& limit = partition.queue->rules.max_bytes;
  MessageIndex& index = partition.index;
  if (!limit || index.body_bytes() <= *limit) return;
  const std::uint64_t kept = *limit - std::min(*limit / slack_share, slack_max);
  const Offset before = std::min(index.first_within(kept), index.end() - 1);
  if (before > index.first()) context_.recorder.record(record::Trimmed{partition.id, before});
}

void Logs::trim_by_age(Partition& partition) {
  const std::optional<Millis>& age = partition.queue->rules.max_age;
  if (!age) return;
  const std::vector<TimeMark>& marks = partition.marks;
  std::size_t kept = 0;
  while (kept + 1 < marks.size() && kept < stretches_per_turn &&
         marks[kept + 1].time + *age <= context_.now.wall) {
    ++kept;
  }
  if (kept > 0) context_.recorder.record(record::Trimmed{partition.id, marks[kept].offset});
  const Queue& queue = *partition.queue;
  if (marks.size() > 1) timers_.set(queue.id, context_.instant_of(marks[1].time + *age));

  // A stream's own rule spares the newest stretch, as RabbitMQ's spares its open segment.
  const MessageIndex& index = partition.index;
  if (marks.size() != 1 || !queue.handling().retention || index.first() == index.end()) return;
  const WallTime newest =
      queue.last_arrival_at != WallTime() ? queue.last_arrival_at : marks[0].time + stretch_time;
  if (newest + *age <= context_.now.wall) {
    context_.recorder.record(record::Trimmed{partition.id, index.end()});
  } else {
    timers_.set(queue.id, context_.instant_of(newest + *age));
  }
}

}  // namespace koine
