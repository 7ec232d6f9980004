#pragma once

#include "cli/command.h"

namespace koine::cli {

/// `koine bench`: the load generator.
[[nodiscard]] Command add_bench(CLI::App& app);

}  // namespace koine::cli
