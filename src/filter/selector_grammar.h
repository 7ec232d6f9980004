#pragma once

#include "filter/program.h"

namespace koine::filter {

/// Requires: the language is `Selector` or `Rule`, and the text is within `filter_size_max`.
Result<Program> parse_selector(FilterSource source);

}  // namespace koine::filter
