#include "core/group_expiry.h"

namespace koine {

void GroupExpiry::set(Group& group, std::optional<WallTime> expiry) {
  if (group.expiry == expiry) return;
  context_.recorder.record(record::GroupExpirySet{group.id, expiry});
  if (expiry) timers_.set(group.id, context_.instant_of(*expiry));
}

void GroupExpiry::resume(const Group& group) {
  // Its clients could not renew it while the broker was down.
  constexpr Duration time_to_come_back = std::chrono::minutes(1);
  if (group.expiry) timers_.set(group.id, context_.now.instant + time_to_come_back);
}

void GroupExpiry::advance() {
  constexpr std::size_t groups_per_turn = 256;
  constexpr Millis in_use_interval = std::chrono::minutes(1);
  for (std::size_t count = 0; count < groups_per_turn; ++count) {
    const std::optional<Id> id = timers_.take_due(context_.now.instant);
    if (!id) return;
    const Lane* first = context_.state.find_lane(*id);
    if (first == nullptr) continue;
    Group& group = *first->group;
    if (!group.expiry || group.queue->is_retired) continue;
    if (*group.expiry > context_.now.wall) {
      timers_.set(*id, context_.instant_of(*group.expiry));
    } else if (group.consumer_count > 0) {
      timers_.set(*id, context_.now.instant + in_use_interval);
    } else {
      topology_.delete_group(group);
    }
  }
}

}  // namespace koine
