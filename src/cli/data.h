#pragma once

#include <vector>

#include "cli/command.h"

namespace koine::cli {

/// `check`, `repair`, `export` and `import`, which share their options.
std::vector<Command> add_data_commands(CLI::App& app);

}  // namespace koine::cli
