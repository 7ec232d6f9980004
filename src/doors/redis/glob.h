#pragma once

#include <cstdint>
#include <optional>

#include "base/bytes.h"
#include "base/time_limit.h"
#include "doors/redis/refusal.h"

namespace koine::redis {

/// Matches names against patterns with `*`, `?`, `[a-z]`, `[^a]` and `\`, for one command. Its work
/// is bounded by the size of what it is shown, and by time.
class Globber {
 public:
  explicit Globber(Millis time_max) : time_max_(time_max) {}

  [[nodiscard]] bool matches(ByteView pattern, ByteView name);
  /// Refuses if it gave up on any name.
  Outcome check() const;

 private:
  static constexpr std::int64_t steps_per_check = 64 * kibibyte;

  void take_steps(std::int64_t count);

  Millis time_max_;
  /// Started at the first check, which most commands never reach.
  std::optional<TimeLimit> time_;
  std::int64_t steps_to_check_ = steps_per_check;
  std::int64_t steps_left_ = 16 * mebibyte;
};

}  // namespace koine::redis
