#pragma once

#include <nlohmann/json.hpp>

#include <optional>

#include "admin/calls/outcome.h"
#include "base/time.h"
#include "message/value.h"

namespace koine::admin {

using Json = nlohmann::json;

/// Bytes that are not UTF-8 become U+FFFD.
[[nodiscard]] std::string dumped(const Json& json);
[[nodiscard]] Reply json_reply(const Json& json, int status = 200);
/// For a body that was dumped in pieces.
[[nodiscard]] Reply json_text_reply(std::string body, int status = 200);

/// Bytes become `{"base64": ...}`, and a time its milliseconds.
[[nodiscard]] Json json_of(const Value& value);
[[nodiscard]] Json json_of(const Table& table);
[[nodiscard]] inline Json json_of(WallTime time) { return time.time_since_epoch().count(); }
[[nodiscard]] inline Json json_of(const std::string& text) { return text; }

template <typename T>
[[nodiscard]] Json json_of(const std::optional<T>& value) {
  return value ? json_of(*value) : Json();
}

[[nodiscard]] inline Json null_if_empty(std::string_view text) {
  return text.empty() ? Json() : Json(text);
}

}  // namespace koine::admin
