#pragma once

#include "doors/redis/call.h"

namespace koine::redis {

/// How a command counts time.
struct TimeScale {
  std::int64_t millis_per_unit = 1;
  /// From 1970, not from now.
  bool is_absolute = false;
};

inline constexpr TimeScale in_seconds{1000, false};
inline constexpr TimeScale in_millis{1, false};
inline constexpr TimeScale at_second{1000, true};
inline constexpr TimeScale at_milli{1, true};

/// Refuses a time that does not fit, or a count below `count_min`.
[[nodiscard]] Parsed<WallTime> expiry_argument(Call& call, ByteView argument, TimeScale scale,
                                               std::int64_t count_min);

/// Gives a key of any type a new expiry, or none. One that is not in the future removes the key.
/// Requires: it exists.
Outcome set_expiry(Call& call, ByteView name, std::optional<WallTime> when);

}  // namespace koine::redis
