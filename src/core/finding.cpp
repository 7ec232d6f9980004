#include "core/finding.h"

namespace koine {

ConsumerState state_of(const Consumer& consumer) {
  const Group& group = *consumer.group;
  if (group.queue->spec.single_active && consumer.waiter == nullptr &&
      &consumer != &group.consumers.front()) {
    return ConsumerState::Standby;
  }
  if (consumer.rests_until) return ConsumerState::Resting;
  if (consumer.has_credit() && consumer.sink->is_ready()) return ConsumerState::Ready;
  if (consumer.has_credit() && consumer.sink->is_backed_up()) return ConsumerState::NotReading;
  return consumer.unsettled_messages > 0 ? ConsumerState::Full : ConsumerState::NoCredit;
}

bool is_visited(const Group& group, WallTime now) {
  constexpr Millis memory = visit_interval * 3 / 2;
  return !group.last_visit.was_leaving && now < group.last_visit.time + memory;
}

}  // namespace koine
