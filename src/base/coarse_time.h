#pragma once

#include <ctime>

#include "base/time.h"

namespace koine {

/// For bounding work within one turn, during which the time that is passed around stands still.
/// This clock moves in steps of milliseconds, and costs next to nothing to read.
[[nodiscard]] inline Duration coarse_time() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
  return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec);
}

}  // namespace koine
