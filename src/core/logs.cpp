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

std::uint32_t body_size_at(Partition& partition, Offset offset) {
  const Entry* entry = partition.index.find(offset);
  return entry != nullptr ? entry->body_size : 0;
}

/// A repair or an import may leave a gap of far more offsets than could be stepped over.
Offset next_retained(Partition& partition, Offset from) {
  MessageIndex& index = partition.index;
  if (from >= index.end() || index.find(from) != nullptr) return from;
  return index.retained().first_from(from).value_or(index.end());
}

}  // namespace

void Logs::watch(Queue& queue) {
  if (queue.spec.kind != QueueKind::Log) return;
  for (Partition& partition : queue.partitions) {
    partition.index.for_each(
        [](const IndexPage&) { return true; },
        [&](Offset, const Entry& entry) { partition.log_bytes += entry.body_size; });
    trim_by_size(partition);
    trim_by_age(partition);
  }
}

void Logs::on_appended(Partition& partition, std::uint32_t body_size) {
  const Offset offset = partition.index.end() - 1;
  const WallTime now = context_.now.wall;
  const std::vector<TimeMark>& marks = partition.marks;
  const Millis time_max =
      std::min(stretch_time, partition.queue->rules.max_age.value_or(stretch_time));
  partition.log_bytes += body_size;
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
  if (!limit || partition.log_bytes <= *limit) return;
  const std::uint64_t kept = *limit - std::min(*limit / slack_share, slack_max);
  const Offset first = partition.index.first();
  Offset before = first;
  while (partition.log_bytes > kept && before + 1 < partition.index.end()) {
    partition.log_bytes -= body_size_at(partition, before);
    before = next_retained(partition, before + 1);
  }
  if (before > first) context_.recorder.record(record::Trimmed{partition.id, before});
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
  if (kept > 0) {
    const Offset before = marks[kept].offset;
    for (Offset offset = partition.index.first(); offset < before;
         offset = next_retained(partition, offset + 1)) {
      partition.log_bytes -= body_size_at(partition, offset);
    }
    context_.recorder.record(record::Trimmed{partition.id, before});
  }
  if (marks.size() > 1) timers_.set(partition.queue->id, context_.instant_of(marks[1].time + *age));
}

}  // namespace koine
