#pragma once

#include <cstddef>
#include <string>

#include "base/time.h"

// The clock and the chance that the SDK takes from the machine.

namespace koine::sdk {

[[nodiscard]] inline Instant instant_now() { return std::chrono::steady_clock::now(); }

[[nodiscard]] inline WallTime wall_now() {
  return std::chrono::floor<Millis>(std::chrono::system_clock::now());
}

/// Never negative, and rounded up.
[[nodiscard]] Millis time_until(Instant deadline);

/// That many unguessable bytes, as lowercase hexadecimal.
[[nodiscard]] std::string random_hex(std::size_t byte_count);

/// 32 hexadecimal digits as 8-4-4-4-12.
[[nodiscard]] std::string hyphenated(std::string hex);

[[nodiscard]] std::string random_uuid();

/// From 0 to 1.
[[nodiscard]] double random_fraction();

}  // namespace koine::sdk
