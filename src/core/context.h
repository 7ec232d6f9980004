#pragma once

#include "core/history.h"
#include "core/loader.h"

namespace koine {

/// What a buffer for copying one message may keep between turns.
inline constexpr std::size_t scratch_capacity_kept = 256 * kibibyte;

/// The work that a host has in hand. Any part adds to it, so none needs to know who does the work.
struct Agenda {
  /// For `Dispatcher`.
  List<Group, AwaitingDispatch> groups;
  /// For `DeadLetters`.
  List<Lane, WithDoomed> doomed;
  /// Those of its lanes whose next dead letter has been refused, until it tries again.
  List<Lane, WithDoomed> refused;
  /// For `Lists`: those that others may have changed.
  List<Queue, AsList> lists;
  /// The waiter whose turn has come, or the consumer that needs a selection of its own before its
  /// turn, until the dispatcher has seen to it.
  Consumer* summoned = nullptr;
  /// A publish is waiting for `groups` to be served.
  bool is_awaited = false;

  /// The group's messages or consumers have changed.
  void wake(Group& group) {
    if ((!group.selections.empty() || group.queue->is_watched) &&
        !is_listed<AwaitingDispatch>(group)) {
      groups.push_back(group);
    }
  }
};

/// What every working part of a host shares.
struct Context {
  State& state;
  Recorder& recorder;
  Loader& loader;
  Agenda& agenda;
  const Codecs& codecs;
  const HostLimits& limits;
  const Now& now;
  History& history;
  /// Of all its queues.
  Meter& meter;
  Parties& parties;

  /// Changes when what waits for a read, or for room, may go on.
  [[nodiscard]] std::uint64_t disk_progress() const {
    return loader.progress() + recorder.progress();
  }

  [[nodiscard]] bool has_room_for_lanes(std::size_t count) const {
    return state.lane_count() + count <= limits.lanes;
  }

  void count(Queue& queue, std::uint64_t Tally::* kind, std::uint64_t count = 1) const {
    queue.meter.add(kind, count, now.instant);
    meter.add(kind, count, now.instant);
  }

  /// `party` may be null.
  void mark_visited(Group& group, const Party* party) const {
    group.last_visit =
        party != nullptr ? LastVisit{now.wall, party->id, party->door} : LastVisit{now.wall};
  }

  /// `party` may be null.
  void count_delivered(Group& group, Party* party, std::uint64_t delivered_count = 1) const {
    group.last_moved_at = now.wall;
    count(*group.queue, &Tally::delivered, delivered_count);
    if (party == nullptr) return;
    party->delivered_count += delivered_count;
    count_door(group.queue->delivered_to, party->door, delivered_count);
  }

  /// Where a dead letter goes if its queue has no exchange for it. Empty for nowhere.
  [[nodiscard]] static std::string_view spare_dead_letter_queue(const Lane& lane, Offset offset,
                                                                DeathReason reason) {
    if (const auto& expired_to = lane.group->rules.expired_to;
        expired_to && reason == DeathReason::Expired) {
      return *expired_to;
    }
    const Amendment* amendment = lane.amendment_of(offset);
    if (amendment != nullptr && !amendment->dead_letter_queue.empty())
      return amendment->dead_letter_queue;
    if (reason == DeathReason::Expired || reason == DeathReason::Overflowed) return {};
    return lane.group->queue->handling().spare_queue;
  }

  /// Takes a message from its group: to be dead-lettered if it has somewhere to go, else for
  /// good. The caller sees to the group's ready bytes.
  void discard(Lane& lane, Offset offset, DeathReason reason) const {
    const bool only_keeps = lane.group->is_keeper() ||
                            (lane.group->name.empty() && lane.group->queue->awaits_workers());
    if (only_keeps || (!lane.group->queue->rules.dead_letter_exchange &&
                       spare_dead_letter_queue(lane, offset, reason).empty())) {
      if (!only_keeps) {
        count(*lane.group->queue, &Tally::dropped);
        history.note(lane, {Happening::Dropped, offset, static_cast<std::uint64_t>(reason)});
      }
      recorder.record_settled(lane, Run::of(offset));
      return;
    }
    recorder.record(record::Doomed{lane.id, offset, 1, reason});
    if (!is_listed<WithDoomed>(lane)) agenda.doomed.push_back(lane);
  }

  /// The queue is in use as more than a list, so it stays when it is empty.
  void share(const Queue& queue) const {
    if (!queue.list.is_private) return;
    recorder.record(
        record::ListChanged{queue.id, {false, queue.list.oldest_end, queue.list.expiry}});
  }

  /// Somebody takes messages from the group.
  void mark_worked(const Group& group) const {
    if (!group.queue->is_worked && group.name.empty())
      recorder.record(record::WorkBegun{group.queue->id});
  }

  /// For a publisher that expects every queue to be durable.
  void make_durable(const Queue& queue) const {
    if (queue.is_kept() || queue.spec.exclusive || queue.spec.auto_delete) return;
    recorder.record(record::QueueMadeDurable{queue.id});
  }

  /// Whether its dead letters are to go straight to a queue that does not exist. Its delivery limit
  /// then waits, rather than lose them.
  [[nodiscard]] bool lacks_dead_letter_queue(const Queue& queue) const {
    const QueueRules& rules = queue.rules;
    return rules.dead_letter_exchange == "" && rules.dead_letter_key &&
           !queue.makes_dead_letter_queue() && state.find_queue(*rules.dead_letter_key) == nullptr;
  }

  /// When the wall clock will show `time`, if it does not jump. A far time is looked at again
  /// within a minute, in case it does.
  [[nodiscard]] Instant instant_of(WallTime time) const {
    return now.instant +
           (std::clamp(time, now.wall, now.wall + std::chrono::minutes(1)) - now.wall);
  }
};

}  // namespace koine
