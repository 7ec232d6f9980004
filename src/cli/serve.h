#pragma once

#include "cli/command.h"

namespace koine::cli {

Command add_serve(CLI::App& app);

}  // namespace koine::cli
