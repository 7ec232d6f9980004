#pragma once

#include <algorithm>
#include <cstdint>

#include "base/time.h"

namespace koine::amqp09 {

/// The protocol counts seconds. A count too large for milliseconds saturates.
[[nodiscard]] inline WallTime from_timestamp(std::uint64_t seconds) {
  constexpr std::uint64_t seconds_max = Millis::max().count() / 1000;
  return WallTime(std::chrono::seconds(std::min(seconds, seconds_max)));
}

[[nodiscard]] inline std::uint64_t to_timestamp(WallTime time) {
  return std::max<std::int64_t>(0, time.time_since_epoch().count() / 1000);
}

}  // namespace koine::amqp09
