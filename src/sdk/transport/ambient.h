#pragma once

#include <cstddef>
#include <string>

#include "base/ambient.h"

// The deadlines and the chance that the SDK takes from the machine.

namespace koine::sdk {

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
