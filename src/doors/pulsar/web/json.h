#pragma once

#include <nlohmann/json.hpp>

namespace koine::pulsar {

using Json = nlohmann::json;

/// Null if it is malformed, or nests more than a few levels.
[[nodiscard]] Json parse_json(std::string_view text);
/// What is not UTF-8 is replaced.
[[nodiscard]] std::string text_of(const Json& document);
/// Empty unless `object` has such a member, and it is a string.
[[nodiscard]] std::string_view member_text(const Json& object, const char* name);

}  // namespace koine::pulsar
