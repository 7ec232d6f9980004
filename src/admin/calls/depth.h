#pragma once

#include "core/queue.h"

namespace koine::admin {

/// How many messages of a group, or of several, are in each state.
struct Depth {
  std::uint64_t ready = 0;
  std::uint64_t in_flight = 0;
  std::uint64_t backing_off = 0;
  std::uint64_t deferred = 0;
  std::uint64_t consumers = 0;

  [[nodiscard]] std::uint64_t total() const { return ready + in_flight + backing_off + deferred; }
  Depth& operator+=(const Depth& other);
};

[[nodiscard]] Depth depth_of(const Group& group);
/// That of the work group or, if that is not in use, of the group that is furthest behind, with the
/// consumers of all. All that a stream retains is ready.
[[nodiscard]] Depth depth_of(const Queue& queue);

}  // namespace koine::admin
