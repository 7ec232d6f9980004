#pragma once

#include "core/queue_timers.h"
#include "core/topology.h"

namespace koine {

/// Deletes the groups whose `expiry` has come.
class GroupExpiry {
 public:
  GroupExpiry(const Context& context, Topology& topology)
      : context_(context), topology_(topology) {}

  /// Requires: the group has a name.
  void set(Group& group, std::optional<WallTime> expiry);
  /// Starts the timer of a recovered group.
  void resume(const Group& group);

  void advance();
  [[nodiscard]] Instant deadline() const { return timers_.deadline(); }

 private:
  const Context& context_;
  Topology& topology_;
  /// By the group's id. One may outlive its group, by a minute at most.
  QueueTimers timers_;
};

}  // namespace koine
