#include <cmath>

#include "core/leases.h"

namespace koine {

namespace {

constexpr std::size_t backoffs_ended_per_turn = 4096;

/// From 0 up to 1. It follows from its arguments, so that a run can be repeated.
double chance_of(Id lane, Offset offset, std::uint32_t failures) {
  std::uint64_t mixed = 0;
  for (const std::uint64_t part : {lane, offset, std::uint64_t{failures}, std::uint64_t{0}}) {
    mixed = (mixed ^ (mixed >> 31U) ^ part) * 0x9e37'79b9'7f4a'7c15;
  }
  return std::ldexp(static_cast<double>(mixed >> 12U), -52);
}

Millis wait_after(const Backoff& backoff, std::uint32_t failures, double chance) {
  const double grown = static_cast<double>(std::max(backoff.initial, Millis(1)).count()) *
                       std::pow(backoff.multiplier, failures - 1);
  const double capped = std::min(grown, static_cast<double>(backoff.longest.count()));
  return Millis(std::llround(capped * (1 - (backoff.jitter * chance))));
}

}  // namespace

void Leases::back_off(Lane& lane, Offset offset, Taken& taken, const Backoff& backoff) {
  const Millis wait =
      wait_after(backoff, taken.failures, chance_of(lane.id, offset, taken.failures));
  // The clock is rounded down, so one more millisecond keeps it from being early.
  context_.recorder.record(
      record::BackedOff{lane.id, offset, context_.now.wall + wait + Millis(1)});
  context_.history.note(lane,
                        {Happening::BackingOff, offset, static_cast<std::uint64_t>(wait.count())});
  taken.holder = 0;
  start_backoff(lane, offset, taken);
}

void Leases::start_backoff(Lane& lane, Offset offset, const Taken& taken) {
  lane.backing_off.insert(Run::of(offset));
  backoffs_.emplace(taken.due, lane.id, offset);
}

void Leases::end_backoff(Lane& lane, Offset offset, Taken& taken) {
  backoffs_.erase({std::exchange(taken.due, {}), lane.id, offset});
  lane.backing_off.erase(Run::of(offset));
  free_key(lane, offset);
}

void Leases::end_due_backoffs() {
  for (std::size_t count = 0; count < backoffs_ended_per_turn && !backoffs_.empty(); ++count) {
    const auto [due, id, offset] = *backoffs_.begin();
    if (due > context_.now.wall) return;
    backoffs_.erase(backoffs_.begin());
    Lane* lane = context_.state.find_lane(id);
    if (lane == nullptr) continue;
    const auto found = lane->taken.find(offset);
    // It may have been found damaged meanwhile, or rewound.
    if (found == lane->taken.end()) free_key(*lane, offset);
    if (found == lane->taken.end() || found->second.due != due) continue;
    end_backoff(*lane, offset, found->second);
    const Entry* entry = lane->partition->index.find(offset);
    make_ready(*lane, offset, entry != nullptr ? entry->body_size : 0);
  }
}

std::uint64_t Leases::purge_backoffs(Group& group) {
  std::uint64_t count = 0;
  for (Lane& lane : group.lanes) {
    while (!lane.backing_off.empty())
      count += accept_run(lane, lane.backing_off.first_run(), Happening::Purged);
  }
  return count;
}

}  // namespace koine
