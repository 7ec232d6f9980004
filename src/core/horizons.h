#pragma once

#include "core/recorder.h"

namespace koine {

/// Lets recovery know what may have been delivered, without a sync for each delivery. A lane's
/// durable horizon runs ahead of its deliveries while they flow, and comes back when they pause.
class Horizons {
 public:
  Horizons(Recorder& recorder, const Now& now) : recorder_(recorder), now_(now) {}

  /// Starts a recovered lane: all below its stored horizon counts as redelivered.
  void inherit(Lane& lane);

  /// Gives the barrier that a delivery of `offset` must wait for.
  Barrier cover(Lane& lane, Offset offset);

  void close_quiet();
  void close_all();
  [[nodiscard]] Instant deadline() const { return open_.empty() ? never : next_check_; }

 private:
  void close(Lane& lane);

  Recorder& recorder_;
  const Now& now_;
  List<Lane, WithOpenHorizon> open_;
  Instant next_check_;
};

}  // namespace koine
