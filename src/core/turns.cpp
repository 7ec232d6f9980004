#include "core/turns.h"

namespace koine {
namespace {

/// In two turns the high priority goes first, and in the third whichever message is older.
constexpr std::size_t turns_per_round = 3;

Position position_of_next(const Lane& lane) {
  const Entry* entry = lane.partition->index.find(lane.next_ready());
  return entry != nullptr ? entry->position : 0;
}

bool is_turn_of_high(const Group& group) {
  const Lane& normal = group.lanes.front();
  const Lane& high = group.lanes.back();
  if (high.ready_count() == 0) return false;
  if (normal.ready_count() == 0 || !high.returned.empty()) return true;
  if (!normal.returned.empty()) return false;
  return group.next_lane + 1 < turns_per_round || position_of_next(high) < position_of_next(normal);
}

}  // namespace

std::size_t lane_by_rank(const Group& group, std::size_t rank) {
  const std::size_t count = group.lanes.size();
  if (count == 1) return 0;
  switch (group.queue->spec.order) {
    case PartitionOrder::RoundRobin:
    case PartitionOrder::ByKey: break;
    case PartitionOrder::Priority: return count - 1 - rank;
    case PartitionOrder::TwoToOne: return is_turn_of_high(group) ? count - 1 - rank : rank;
  }
  return (group.next_lane + rank) % count;
}

void end_turn_of(const Lane& lane, bool was_returned) {
  Group& group = *lane.group;
  if (group.queue->spec.order != PartitionOrder::TwoToOne) {
    group.next_lane = lane.slot() + 1;
  } else if (!was_returned) {
    group.next_lane = (group.next_lane + 1) % turns_per_round;
  }
}

}  // namespace koine
