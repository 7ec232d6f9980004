#pragma once

#include <vector>

#include "cli/command.h"

namespace koine::cli {

/// The subcommands that are clients of Koine's HTTP API.
std::vector<Command> add_operator_commands(CLI::App& app);

}  // namespace koine::cli
