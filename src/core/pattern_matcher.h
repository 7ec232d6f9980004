#pragma once

#include "core/matcher.h"

namespace koine {

/// Binding keys are RE2 expressions, whose time is linear and whose memory is bounded.
[[nodiscard]] std::unique_ptr<Matcher> make_pattern_matcher();

}  // namespace koine
