#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/result.h"
#include "message/value.h"

namespace koine::envelope {

/// Reads JSON as a person has saved it: a byte order mark and comments are fine, and a repeated key
/// is not. An object becomes a `Table`, and a whole number an `int64_t` if it fits. A failure names
/// `file` and the place, and repeats no value, since any may be a secret.
Result<Value> parse_json_document(std::string_view text, const std::string& file,
                                  std::size_t values_max = SIZE_MAX);

/// How to mend `text`, if a common slip stopped nlohmann's parser at `position`. Else empty.
[[nodiscard]] std::string_view json_advice(std::string_view text, std::size_t position);

}  // namespace koine::envelope
