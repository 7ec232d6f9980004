#pragma once

#include "cli/command.h"

// The subcommands that are clients of any broker.

namespace koine::cli {

Command add_send(CLI::App& app);
Command add_receive(CLI::App& app);
/// Takes the command to run off the end of the arguments, because CLI11 would read `[a,b]` as a
/// list.
Command add_work(CLI::App& app, int& argc, char** argv);
Command add_move(CLI::App& app);

}  // namespace koine::cli
