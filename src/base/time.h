#pragma once

#include <chrono>

namespace koine {

using Duration = std::chrono::nanoseconds;
using Millis = std::chrono::milliseconds;
/// For deadlines: it never jumps, and means nothing after a restart.
using Instant = std::chrono::steady_clock::time_point;
/// For what is stored or shown.
using WallTime = std::chrono::sys_time<Millis>;

inline constexpr Instant never = Instant::max();

/// One reading of both clocks, passed to code that must not read them itself.
struct Now {
  Instant instant;
  WallTime wall;
};

}  // namespace koine
