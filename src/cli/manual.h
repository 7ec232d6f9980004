#pragma once

#include "cli/command.h"

namespace koine::cli {

/// A hidden subcommand that prints the manual page, from the commands and options of `app`.
Command add_manual(CLI::App& app);

}  // namespace koine::cli
