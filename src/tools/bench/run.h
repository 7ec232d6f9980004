#pragma once

#include "tools/bench/options.h"
#include "tools/bench/report.h"

namespace koine::bench {

/// Sets up, sends the load, checks it and tidies up. Takes over SIGINT and SIGTERM.
/// Requires: `options` passed `validate`.
[[nodiscard]] Report run(const Options& options);

}  // namespace koine::bench
