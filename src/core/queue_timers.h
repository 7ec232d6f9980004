#pragma once

#include <map>
#include <optional>
#include <set>

#include "core/types.h"

namespace koine {

/// At most one timer for each queue.
class QueueTimers {
 public:
  /// Has the queue's timer go off at `when`, unless it is set for sooner.
  void set(Id queue, Instant when);
  void cancel(Id queue);
  /// Clears and gives one timer that is due.
  std::optional<Id> take_due(Instant now);
  [[nodiscard]] Instant deadline() const {
    return by_time_.empty() ? never : by_time_.begin()->first;
  }

 private:
  std::map<Id, Instant> by_queue_;
  std::set<std::pair<Instant, Id>> by_time_;
};

}  // namespace koine
