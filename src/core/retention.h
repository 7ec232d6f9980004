#pragma once

#include "core/context.h"
#include "core/queue_timers.h"

namespace koine {

/// Takes from each group the ready messages that have expired or that overflow it. Expiry is acted
/// on at the head of a lane, so a message behind a longer-lived one goes only when it gets there.
class Retention {
 public:
  enum class Outcome : std::uint8_t { Done, Unfinished, Loading };

  explicit Retention(const Context& context) : context_(context) {}

  /// Starts on a queue that is new or recovered, once its rules are known.
  void watch(Queue& queue) const;
  void forget(const Queue& queue) { timers_.cancel(queue.id); }

  /// `WallTime::max()` if it never expires.
  [[nodiscard]] static WallTime expiry_of(const Group& group, const StoredMessage& message) {
    const Queue& queue = *group.queue;
    if (!queue.rules.message_ttl && !message.time_to_live && !queue.rules.max_age &&
        !group.rules.message_ttl) {
      return WallTime::max();
    }
    return message.stored_at +
           std::min(time_to_live_of(group, message), queue.rules.max_age.value_or(duration_max));
  }
  /// Whether it is the queue's `max_age` that ends it.
  [[nodiscard]] static bool is_aged(const Group& group, const StoredMessage& message) {
    const std::optional<Millis>& max_age = group.queue->rules.max_age;
    return max_age && *max_age < time_to_live_of(group, message);
  }
  /// Requires: the message is ready or deferred.
  static void expire(const Context& context, Lane& lane, Offset offset, bool is_aged);

  /// Does a bounded share of what the group needs, and sets a timer for the rest.
  Outcome tidy(Group& group);

  /// Wakes the groups whose time has come.
  void advance();
  [[nodiscard]] Instant deadline() const { return timers_.deadline(); }

 private:
  [[nodiscard]] static Millis time_to_live_of(const Group& group, const StoredMessage& message) {
    return std::min({group.queue->rules.message_ttl.value_or(duration_max),
                     group.rules.message_ttl.value_or(duration_max),
                     message.time_to_live.value_or(duration_max)});
  }

  Outcome drop_overflow(Group& group) const;
  Outcome drop_expired(Lane& lane);

  const Context& context_;
  QueueTimers timers_;
};

}  // namespace koine
