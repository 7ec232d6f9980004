#pragma once

#include "core/context.h"
#include "core/leases.h"
#include "core/queue_timers.h"

namespace koine {

/// As stored, with what a policy changes.
[[nodiscard]] Keeping keeping_of(const Queue& queue);

/// Settles by age and size what no consumer will: for the queues that have a `Keeping`, and for a
/// work group that nobody uses while named groups read its queue. It goes by marks that it makes
/// at each look, so it never reads a message, and is late by up to two looks.
class Ageing {
 public:
  Ageing(const Context& context, Leases& leases) : context_(context), leases_(leases) {}

  /// Call it for a queue that is recovered, or whose groups or `Keeping` have changed.
  void watch(Queue& queue);
  void forget(const Queue& queue) { timers_.cancel(queue.id); }
  /// Call it for each message that has entered a queue that `is_ageing`.
  void on_appended(Partition& partition);
  /// Every group gives up the messages below `before`.
  void drop(Partition& partition, Offset before) const;

  void advance();
  [[nodiscard]] Instant deadline() const { return timers_.deadline(); }

 private:
  void set_timer(Queue& queue, Duration delay);
  void mark(Partition& partition) const;
  void age(Partition& partition, bool is_read) const;
  /// The lane gives up what is below `before` and that no durable named group holds.
  void follow_others(Lane& lane, Offset before) const;
  /// Every message below this is at least that old.
  [[nodiscard]] Offset end_of_aged(const Partition& partition, Millis age) const;

  const Context& context_;
  Leases& leases_;
  QueueTimers timers_;
};

}  // namespace koine
