#pragma once

#include <optional>
#include <string>

#include "base/result.h"
#include "base/time.h"
#include "tools/bench/options.h"
#include "tools/bench/tally.h"

namespace koine::bench {

/// How a run went. After a failure the figures are those up to that point.
struct Report {
  std::optional<Failure> failure;
  /// Empty if no door of the run tells.
  std::string broker;
  Tally tally;
  /// The times cover the traffic, from the first publish to the last delivery, and no set-up.
  WallTime started_at;
  Duration elapsed{};
  Duration cpu_time{};
};

/// For a person; without the failure, and empty if the traffic never started.
[[nodiscard]] std::string format_text(const Options& options, const Report& report);

/// One JSON object on one line.
[[nodiscard]] std::string format_json(const Options& options, const Report& report);

}  // namespace koine::bench
