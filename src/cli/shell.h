#pragma once

#include <string_view>

#include "cli/command.h"

namespace koine::cli {

/// `koine shell`: BlazingMQ's bmqtool.
[[nodiscard]] Command add_shell(CLI::App& app);

/// Whether a program that was started by this path is to be the shell alone.
[[nodiscard]] bool is_bmqtool(std::string_view path);

/// The shell as a whole program. Gives bmqtool's exit codes: 1 for wrong usage, 2 for a failure.
[[nodiscard]] int run_bmqtool(int argc, char** argv);

}  // namespace koine::cli
