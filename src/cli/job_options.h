#pragma once

#include <string>

#include "cli/options.h"
#include "tools/jobs/commands.h"

namespace koine::cli {

void add_url(CLI::App& command, const std::string& name, std::string& url);
void add_limits(CLI::App& command, jobs::Limits& limits, const std::string& idle_help);

}  // namespace koine::cli
