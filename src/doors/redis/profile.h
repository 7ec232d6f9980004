#pragma once

#include <cstdint>
#include <string_view>

#include "doors/redis/refusal.h"

namespace koine::redis {

/// Clients choose their commands by this.
inline constexpr std::string_view imitated_version = "7.0.15";
inline constexpr std::uint32_t space_count = 16;

[[nodiscard]] Parsed<std::uint32_t> space_argument(std::string_view word);

/// Refuses what could not stand as one word in the list of clients. `what` starts the complaint.
Outcome check_label(std::string_view what, std::string_view label);

}  // namespace koine::redis
