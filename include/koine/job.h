#pragma once

#include <stop_token>

#include "koine/envelope.h"

namespace koine::sdk {

/// An envelope as a handler gets it. `attempts` includes the deliveries that the broker counted.
struct Job : Envelope {
  Headers headers;
  /// Set when the worker has stopped waiting for the handler and given the job back.
  std::stop_token abandoned;

  /// Whether it was redriven with `bypass`, so that effects such as email should not happen again.
  [[nodiscard]] bool is_replay() const { return headers.contains("bq-replay-bypass"); }

  /// Calls `effect` unless this is a replay.
  template <typename Effect>
  void unless_replay(Effect&& effect) const {
    if (!is_replay()) std::forward<Effect>(effect)();
  }
};

}  // namespace koine::sdk
