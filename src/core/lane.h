#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "base/list.h"
#include "core/message_index.h"
#include "core/offset_set.h"

namespace koine {

struct Group;
struct Queue;

struct Partition {
  Id id = 0;
  Queue* queue = nullptr;
  MessageIndex index;
};

/// A message that a group has been given and has not settled.
struct Taken {
  std::uint32_t deliveries = 0;
  std::uint32_t failures = 0;

  // The lease, which no restart keeps.
  bool leased = false;
  std::uint32_t body_size = 0;
  /// 0 for a pull.
  ConsumerId holder = 0;
  Instant deadline = never;
};

/// Kept by `Horizons`.
struct HorizonState {
  /// An earlier run of the broker may have delivered anything below this.
  Offset inherited = 0;
  Offset delivered_end = 0;
  Offset stride = 0;
  Barrier barrier = 0;
  Offset previous = 0;
  Barrier previous_barrier = 0;
  Instant last_delivery;
};

/// Kept by `Loader`.
struct ReadAheadState {
  /// The fresh messages that were last asked for.
  Run requested;
  std::size_t window_size = 0;
  std::size_t last_size = 0;
  bool loading = false;
};

struct WithOpenHorizon;

/// One group's progress through one partition. A message that the group has not settled is either
/// fresh or taken.
struct Lane : ListHook<WithOpenHorizon> {
  Id id = 0;
  Group* group = nullptr;
  Partition* partition = nullptr;
  /// Never leased.
  OffsetSet fresh;
  boost::unordered_flat_map<Offset, Taken> taken;
  /// The taken messages that have no lease.
  OffsetSet returned;
  Offset horizon = 0;

  HorizonState horizon_state;
  ReadAheadState read_ahead;

  [[nodiscard]] bool holds(Offset offset) const {
    return fresh.contains(offset) || taken.contains(offset);
  }
  [[nodiscard]] std::uint64_t ready_count() const { return fresh.size() + returned.size(); }
  /// Requires: a message is ready.
  [[nodiscard]] Offset next_ready() const {
    return (returned.empty() ? fresh : returned).first_run().first;
  }

  /// Counts one more delivery. Null if the lane does not hold the message.
  Taken* take(Offset offset);
  void forget(Run run);
  /// Takes what this lane holds out of `offsets`, all of which lie in `within`.
  void subtract_from(OffsetSet& offsets, Run within) const;
};

}  // namespace koine
