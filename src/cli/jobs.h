#pragma once

#include "cli/command.h"

// The subcommands that are clients of any broker.

namespace koine::cli {

Command add_send(CLI::App& app);
Command add_receive(CLI::App& app);
Command add_work(CLI::App& app);
Command add_move(CLI::App& app);

}  // namespace koine::cli
