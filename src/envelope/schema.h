#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "base/string_map.h"
#include "message/value.h"

namespace koine::envelope {

/// The part of JSON Schema draft 7 that BabelQueue's SDKs agree on.
struct Schema {
  enum class Type : std::uint8_t { Any, Object, Array, String, Integer, Number, Boolean, Null };

  Type type = Type::Any;
  std::optional<Value> constant;
  std::optional<Array> choices;
  std::optional<double> minimum;
  /// In code points.
  double length_min = 0;
  std::vector<std::string> required;
  StringMap<std::unique_ptr<Schema>> properties;
  bool allows_additional = true;
  std::unique_ptr<Schema> items;
  /// It is marked `x-gdpr-sensitive`.
  bool is_sensitive = false;

  /// Null if it has none of that name.
  [[nodiscard]] const Schema* property(std::string_view name) const;
};

struct ParsedSchema {
  Schema schema;
  /// Each names a keyword of the subset that has no effect as it is written, and says why. The
  /// other SDKs take such a schema, so it is not refused.
  std::vector<std::string> warnings;
};

/// `file` is only for messages.
Result<ParsedSchema> parse_schema(std::string_view text, const std::string& file);

/// A place in a job's data, as `a.b`. The root is empty.
[[nodiscard]] std::string member_path(std::string_view parent, std::string_view name);

}  // namespace koine::envelope
