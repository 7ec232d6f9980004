#pragma once

#include <fmt/format.h>

#include <cmath>
#include <cstdint>
#include <string>

#include "base/time.h"

namespace koine::client {

[[nodiscard]] inline double in_seconds(Duration duration) {
  return std::chrono::duration<double>(duration).count();
}

[[nodiscard]] inline double in_milliseconds(Duration duration) {
  return std::chrono::duration<double, std::milli>(duration).count();
}

/// Rounded; 0 if no time has passed.
[[nodiscard]] inline std::uint64_t per_second(std::uint64_t count, Duration elapsed) {
  if (elapsed <= Duration::zero()) return 0;
  return std::llround(static_cast<double>(count) / in_seconds(elapsed));
}

/// With a comma between thousands.
[[nodiscard]] inline std::string grouped(std::uint64_t number) {
  return fmt::format("{}", fmt::group_digits(number));
}

}  // namespace koine::client
