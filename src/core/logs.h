#pragma once

#include "core/context.h"
#include "core/queue_timers.h"

namespace koine {

/// Looks after the queues of kind `Log`: marks when their messages arrived, and trims them by size
/// and age. A log is trimmed by age one marked stretch at a time, and never loses its last.
class Logs {
 public:
  explicit Logs(const Context& context) : context_(context) {}

  /// Starts on a log that is new or recovered, once its rules are known.
  void watch(Queue& queue);
  void forget(const Queue& queue) { timers_.cancel(queue.id); }
  /// Call it for each message that has entered a log.
  void on_appended(Partition& partition);

  /// Where a reader starts. For a time it may be a little early.
  [[nodiscard]] static Offset offset_of(const Partition& partition, const LogStart& start);

  void advance();
  [[nodiscard]] Instant deadline() const { return timers_.deadline(); }

 private:
  void trim_by_size(Partition& partition) const;
  void trim_by_age(Partition& partition);

  const Context& context_;
  QueueTimers timers_;
};

}  // namespace koine
