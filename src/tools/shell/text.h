#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "base/time.h"
#include "wire/bmq/properties.h"

namespace koine::shell {

/// At most `size_max` bytes, not cut inside a character if they are text.
[[nodiscard]] ByteView excerpt(ByteView bytes, std::size_t size_max);

/// As `'alice', with properties: [ x (INT32) = 1 ]`. Long values are cut, and nothing is escaped.
[[nodiscard]] std::string describe_content(ByteView payload, const bmq::Properties& properties,
                                           std::size_t payload_size_max);

/// As `1.50 KB` and `1.50 ms`.
[[nodiscard]] std::string describe_size(std::uint64_t bytes);
[[nodiscard]] std::string describe_duration(Duration duration);

/// Without the blanks at either end, no-break spaces among them.
[[nodiscard]] std::string_view trimmed(std::string_view text);

[[nodiscard]] std::vector<std::string_view> split(std::string_view text, char separator);

}  // namespace koine::shell
