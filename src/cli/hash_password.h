#pragma once

#include "cli/command.h"

namespace koine::cli {

Command add_hash_password(CLI::App& app);

}  // namespace koine::cli
