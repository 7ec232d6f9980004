#pragma once

#include <cstdint>
#include <string>

#include "doors/redis/refusal.h"

namespace koine::redis {

[[nodiscard]] Parsed<std::int64_t> checked_sum(std::int64_t left, std::int64_t right);
/// As it is stored and shown.
[[nodiscard]] Parsed<std::string> decimal_sum(long double left, long double right);

}  // namespace koine::redis
