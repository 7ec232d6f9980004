#pragma once

#include "tools/shell/options.h"

namespace koine::shell {

/// `--mode auto`: posts a load, reads one, or both, and prints the rates.
Result<void> run_auto(const Options& options, Log& log);

/// `--mode syschk`: connects, and opens the queue for writing if one is given.
Result<void> run_check(const Options& options, Log& log);

}  // namespace koine::shell
