#pragma once

#include <string>

#include "core/finding.h"

namespace koine::admin::api {

enum class Severity : std::uint8_t { Stuck, Waiting, Fine };

/// A finding in plain sentences.
struct Explanation {
  /// The cause's name in the API.
  std::string_view cause;
  Severity severity{};
  std::string text;
  std::string advice;
};

[[nodiscard]] Explanation explain(const Finding& finding, const Queue& queue, WallTime now);

}  // namespace koine::admin::api
