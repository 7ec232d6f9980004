#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "envelope/json_scanner.h"
#include "envelope/schema.h"

namespace koine::envelope {

/// Gives the JSON that takes a value's place. A failure's text follows the value's path.
using Replacement = std::function<Result<std::string>(JsonText value)>;

/// `data` with each value that the schema marks replaced, at every occurrence of a repeated key,
/// and all else byte for byte. A marked value is replaced whole, whatever is marked inside it.
Result<std::string> replace_sensitive(const Schema& schema, std::string_view data,
                                      const Replacement& replacement);

/// What a cipher is given: compact, with keys in order. Numbers keep their digits.
[[nodiscard]] std::string sorted_json(JsonText value);

/// As JSON: a string's first character and `***`, or only `***`.
[[nodiscard]] std::string masked_json(JsonText value);

}  // namespace koine::envelope
