#include "core/queue_timers.h"

namespace koine {

void QueueTimers::set(Id queue, Instant when) {
  const auto [timer, is_new] = by_queue_.try_emplace(queue, when);
  if (!is_new) {
    if (timer->second <= when) return;
    by_time_.erase({std::exchange(timer->second, when), queue});
  }
  by_time_.emplace(when, queue);
}

void QueueTimers::cancel(Id queue) {
  if (const auto timer = by_queue_.extract(queue)) by_time_.erase({timer.mapped(), queue});
}

std::optional<Id> QueueTimers::take_due(Instant now) {
  if (deadline() > now) return std::nullopt;
  const Id queue = by_time_.begin()->second;
  cancel(queue);
  return queue;
}

}  // namespace koine
