#pragma once

#include "filter/program.h"

namespace koine::filter {

/// Requires: the language is `Expression`, and the text is within `filter_size_max`.
Result<Program> parse_expression(FilterSource source);

}  // namespace koine::filter
