#pragma once

#include "core/publishing.h"
#include "doors/stomp/refusal.h"

namespace koine::stomp {

/// What a SEND says about when its message is delivered, and until when.
struct Schedule {
  std::uint8_t priority = 0;
  Millis delay{};
  std::optional<Millis> time_to_live;
  // Artemis names moments, whose distance depends on when the message is published.
  std::optional<WallTime> due_at;
  std::optional<WallTime> expires_at;

  [[nodiscard]] bool names_a_moment() const { return due_at || expires_at; }
  [[nodiscard]] PublishOptions options_at(WallTime now) const;
};

Result<Schedule, Refusal> read_schedule(const Frame& frame);

}  // namespace koine::stomp
