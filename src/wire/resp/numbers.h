#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace koine::resp {

/// Only a number's one plain spelling: no `+`, space, leading zero or `-0`.
[[nodiscard]] std::optional<std::int64_t> to_integer(std::string_view text);

/// What C reads as a number, `inf` included, unless it is NaN, out of range or padded.
[[nodiscard]] std::optional<double> to_double(std::string_view text);
/// Also takes an empty text as 0, leading space, and what is out of range as the nearest value.
[[nodiscard]] std::optional<double> to_lax_double(std::string_view text);
[[nodiscard]] std::optional<long double> to_long_double(std::string_view text);

/// With 17 significant digits, which is enough to read it back.
[[nodiscard]] std::string to_text(double value);
/// With no exponent, and up to 17 decimals. Requires: it is finite.
[[nodiscard]] std::string to_decimal_text(long double value);

}  // namespace koine::resp
