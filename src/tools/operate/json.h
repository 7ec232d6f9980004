#pragma once

#include <nlohmann/json.hpp>

#include <cstdint>
#include <string>

// The API's answers. Reading a member that is missing or of another type throws, and `run` reports
// that as a server that is not Koine.

namespace koine::operate {

using Json = nlohmann::ordered_json;

/// A string's text, nothing for null, and any other value as JSON.
[[nodiscard]] inline std::string plain(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  return value.is_null() ? "" : value.dump();
}

[[nodiscard]] inline std::string text_at(const Json& object, const char* name) {
  return plain(object.at(name));
}

[[nodiscard]] inline std::uint64_t count_at(const Json& object, const char* name) {
  return object.at(name).get<std::uint64_t>();
}

/// With escapes for all but printable ASCII, so that it is safe to show.
[[nodiscard]] inline std::string ascii_json(const Json& value, int indent = -1) {
  return value.dump(indent, ' ', true, Json::error_handler_t::replace);
}

}  // namespace koine::operate
