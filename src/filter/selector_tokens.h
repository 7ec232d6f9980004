#pragma once

#include "filter/parser.h"

namespace koine::filter {

/// The text of a keyword is in capitals. A number is only delimited, and may be malformed.
[[nodiscard]] Token scan_selector_token(std::string_view rest);
/// The same, and a name may be in square brackets.
[[nodiscard]] Token scan_rule_token(std::string_view rest);

/// Reads a number as Java writes it, without its sign.
Result<Property> read_java_number(std::string_view text, bool is_negative);

}  // namespace koine::filter
