#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// The doors' one source of randomness.

namespace koine {

/// `prefix` and then 22 random characters, for a queue or consumer that the client did not name.
[[nodiscard]] std::string unique_name(std::string_view prefix);

/// Positive, and too large to come twice.
[[nodiscard]] std::int64_t unique_number();

}  // namespace koine
