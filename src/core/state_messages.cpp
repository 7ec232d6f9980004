// The records that move messages. state.cpp has the others.
#include <algorithm>

#include "core/state.h"
#include "core/stored_message.h"

namespace koine {
namespace {

/// No door stores more, so a larger size can only be damage.
constexpr std::size_t stored_size_max = gibibyte;

bool is_plausible(const Entry& entry) {
  return entry.size > entry.body_size && entry.size >= stored_size_min &&
         entry.size <= stored_size_max && entry.position <= INT64_MAX;
}

/// Frees the messages of `run` that no other group holds.
void free_settled(Lane& lane, Run run) {
  if (lane.group->queue->spec.kind == QueueKind::Log) return;
  MessageIndex& index = lane.partition->index;
  const auto& groups = lane.group->queue->groups;
  const std::size_t slot = lane.slot();
  if (groups.size() == 1) {
    index.erase(run);
  } else if (run.size() == 1) {
    const auto holds = [&](const auto& group) { return group->lanes[slot].holds(run.first); };
    // Groups are served in order, so the last one usually answers for all.
    if (!holds(groups.back()) && std::ranges::none_of(groups, holds)) index.erase(run);
  } else {
    OffsetSet unheld;
    unheld.insert(run);
    for (const auto& group : groups) group->lanes[slot].subtract_from(unheld, run);
    unheld.for_each_run(run, [&index](Run freed) {
      index.erase(freed);
      return true;
    });
  }
}

bool lies_in(const Lane* lane, Offset first, std::uint64_t count) {
  return lane != nullptr && count > 0 && count <= lane->partition->index.end() &&
         first <= lane->partition->index.end() - count;
}

}  // namespace

// These change what the state owns through pointers, so `const` would compile and be untrue.
// NOLINTBEGIN(readability-make-member-function-const)

bool State::apply(const record::Published& record) {
  if (!is_plausible(record.entry)) return false;
  bool consistent = true;
  for (const auto [id, offset] : record.targets) {
    Partition* partition = find_partition(id);
    if (partition == nullptr || offset < partition->index.end() || offset > INT64_MAX) {
      consistent = false;
      continue;
    }
    partition->index.append(offset, record.entry);
    const Queue& queue = *partition->queue;
    for (const auto& group : queue.groups) group->lanes[partition->slot].append(offset);
  }
  return consistent;
}

bool State::apply(const record::Moved& record) {
  bool consistent = true;
  for (const auto [id, offset] : record.targets) {
    Partition* partition = find_partition(id);
    if (partition != nullptr && partition->index.find(offset) != nullptr &&
        record.position <= INT64_MAX) {
      partition->index.move(offset, record.position);
    } else {
      consistent = false;
    }
  }
  return consistent;
}

bool State::apply(const record::Delivered& record) {
  Lane* lane = find_lane(record.lane);
  if (!lies_in(lane, record.first, record.count)) return false;
  for (Offset offset = record.first; offset < record.first + record.count; ++offset) {
    if (lane->take(offset) == nullptr) return false;
  }
  return true;
}

bool State::apply(const record::Settled& record) {
  Lane* lane = find_lane(record.lane);
  if (!lies_in(lane, record.first, record.count)) return false;
  const Run run{record.first, record.first + record.count};
  lane->forget(run);
  if (!lane->amendments.empty()) drop_amendments(*lane, run);
  free_settled(*lane, run);
  return true;
}

void State::drop_amendments(Lane& lane, Run run) {
  auto& amendments = lane.amendments;
  for (auto it = amendments.lower_bound(run.first); it != amendments.end() && it->first < run.end;
       it = amendments.erase(it)) {
    remarks_size_ -= size_of_remark(it->second.headers, it->second.dead_letter_queue);
  }
}

bool State::apply(const record::Amended& record) {
  Lane* lane = find_lane(record.lane);
  if (!lies_in(lane, record.offset, 1) || !lane->holds(record.offset)) return false;
  drop_amendments(*lane, Run::of(record.offset));
  lane->amendments[record.offset] = {std::string(record.headers),
                                     std::string(record.dead_letter_queue)};
  remarks_size_ += size_of_remark(record.headers, record.dead_letter_queue);
  return true;
}

bool State::apply(const record::Deferred& record) {
  Lane* lane = find_lane(record.lane);
  if (lane == nullptr || !lane->taken.contains(record.offset)) return false;
  lane->taken[record.offset].is_deferred = true;
  return true;
}

bool State::apply(const record::Placed& record) {
  Lane* lane = find_lane(record.lane);
  if (lane == nullptr || lane->group != lane->group->queue->work_group() ||
      record.offset == record.anchor || record.offset + 1 != lane->partition->index.end() ||
      !lane->fresh.contains(record.offset) || !lane->fresh.contains(record.anchor)) {
    return false;
  }
  if (!lane->arrangement) lane->arrangement = std::make_unique<Arrangement>(lane->fresh);
  if (!lane->arrangement->ends_with(record.offset)) return false;
  lane->arrangement->move_last(record.anchor, record.goes_after);
  return true;
}

bool State::apply(const record::ArrangementRestored& record) {
  Lane* lane = find_lane(record.lane);
  if (lane == nullptr || lane->group != lane->group->queue->work_group()) return false;
  std::optional<Arrangement> arrangement = Arrangement::restore(record.runs, lane->fresh.copy());
  if (!arrangement) return false;
  lane->arrangement = std::make_unique<Arrangement>(std::move(*arrangement));
  return true;
}

bool State::apply(const record::Rewound& record) {
  Lane* lane = find_lane(record.lane);
  if (lane == nullptr || lane->group->name.empty()) return false;
  const Run rest{record.from, UINT64_MAX};
  OffsetSet again = lane->partition->index.retained();
  for (std::size_t reason = 0; lane->doomed && reason < death_reason_count; ++reason) {
    (*lane->doomed)[reason].for_each_run(rest, [&again](Run run) {
      again.erase(run);
      return true;
    });
  }
  again.for_each_run(rest, [&](Run run) {
    lane->forget(run);
    drop_amendments(*lane, run);
    lane->fresh.insert(run);
    return true;
  });
  return true;
}

bool State::apply(const record::Failed& record) {
  Lane* lane = find_lane(record.lane);
  if (lane == nullptr || !lane->taken.contains(record.offset)) return false;
  ++lane->taken[record.offset].failures;
  return true;
}

bool State::apply(const record::BackedOff& record) {
  Lane* lane = find_lane(record.lane);
  if (lane == nullptr || !lane->taken.contains(record.offset)) return false;
  lane->taken[record.offset].due = record.due;
  return true;
}

bool State::apply(const record::HorizonMoved& record) {
  Lane* lane = find_lane(record.lane);
  if (lane == nullptr) return false;
  lane->horizon = record.horizon;
  return true;
}

bool State::apply(const record::Doomed& record) {
  Lane* lane = find_lane(record.lane);
  const auto reason = static_cast<std::size_t>(record.reason);
  if (!lies_in(lane, record.first, record.count) || reason >= death_reason_count) return false;
  const Run run{record.first, record.first + record.count};
  lane->forget(run);
  if (!lane->doomed) lane->doomed = std::make_unique<std::array<OffsetSet, death_reason_count>>();
  (*lane->doomed)[reason].insert(run);
  return true;
}

bool State::apply(const record::Delayed& record) {
  if (delay_queue_ == nullptr || record.ticket >= delay_queue_->partitions.front().index.end()) {
    return false;
  }
  Queue* target = find_queue(record.exchange);
  if (delayed_.insert(record).second && target != nullptr) {
    target->tickets.emplace(record.ticket, record.due);
  }
  return true;
}

bool State::apply(const record::Undelayed& record) {
  if (delayed_.erase(record.delayed) == 0) return false;
  if (Queue* target = find_queue(record.delayed.exchange))
    target->tickets.erase(record.delayed.ticket);
  delay_queue_->partitions.front().index.erase(Run::of(record.delayed.ticket));
  return true;
}

bool State::apply(const record::Remembered& record) {
  identities_.add(record.memory);
  return true;
}

bool State::apply(const record::TimeMarked& record) {
  Partition* partition = find_partition(record.partition);
  if (partition == nullptr) return false;
  partition->marks.push_back({record.offset, record.time});
  return true;
}

bool State::apply(const record::Trimmed& record) {
  Partition* partition = find_partition(record.partition);
  if (partition == nullptr || partition->queue->spec.kind != QueueKind::Log || record.before == 0 ||
      record.before > partition->index.end()) {
    return false;
  }
  const Run run{0, record.before};
  const Queue& queue = *partition->queue;
  for (const auto& group : queue.groups) group->lanes[partition->slot].fresh.erase(run);
  partition->index.erase(run);
  // The mark at or before the new first message stays, as the start of its stretch.
  std::vector<TimeMark>& marks = partition->marks;
  const auto later = std::ranges::upper_bound(marks, record.before, {}, &TimeMark::offset);
  if (later != marks.begin()) marks.erase(marks.begin(), std::prev(later));
  return true;
}

bool State::apply(const record::PartitionRestored& record) {
  Partition* partition = find_partition(record.partition);
  if (partition == nullptr || record.end < partition->index.end() || record.end > INT64_MAX) {
    return false;
  }
  partition->index.restore_end(record.end);
  return true;
}

bool State::apply(const record::PageRestored& record) {
  Partition* partition = find_partition(record.partition);
  IndexPage::Slots dead;
  for (std::size_t word = 0; word < record.dead.size(); ++word) {
    dead |= IndexPage::Slots(record.dead[word]) << (64 * word);
  }
  std::optional<IndexPage> page = IndexPage::restore(~dead, record.packed);
  if (partition == nullptr || !page) return false;
  bool plausible = true;
  page->for_each_live([&](std::size_t, const Entry& entry) { plausible &= is_plausible(entry); });
  return plausible && partition->index.restore_page(record.number, std::move(*page));
}

bool State::apply(const record::FreshRestored& record) {
  Lane* lane = find_lane(record.lane);
  if (!lies_in(lane, record.first, record.count) || lane->arrangement) return false;
  const Run run{record.first, record.first + record.count};
  lane->forget(run);
  lane->fresh.insert(run);
  return true;
}

bool State::apply(const record::TakenRestored& record) {
  Lane* lane = find_lane(record.lane);
  if (!lies_in(lane, record.offset, 1) || lane->holds(record.offset)) return false;
  lane->taken[record.offset] = {.deliveries = record.deliveries, .failures = record.failures};
  return true;
}

// NOLINTEND(readability-make-member-function-const)

}  // namespace koine
