#pragma once

#include <string>

#include "cli/command.h"
#include "tools/jobs/commands.h"

namespace CLI {
class Option;
}

namespace koine::cli {

void add_url(CLI::App& command, const std::string& name, std::string& url);
CLI::Option* add_queue(CLI::App& command, const std::string& name, std::string& queue,
                       const std::string& help);
/// Takes seconds, or a number and one of `ms`, `s`, `m`, `h` and `d`.
CLI::Option* add_time(CLI::App& command, const std::string& name, Millis& time,
                      const std::string& help);
void add_limits(CLI::App& command, jobs::Limits& limits, const std::string& idle_help);

/// Runs the tool, and reports its failure.
[[nodiscard]] ExitCode run_job_tool(const std::function<Result<void>()>& tool);

}  // namespace koine::cli
