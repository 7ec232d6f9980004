#pragma once

#include <map>
#include <stop_token>
#include <string>
#include <vector>

#include "base/result.h"

namespace koine::jobs {

struct ChildSpec {
  /// No shell reads it.
  std::vector<std::string> command;
  std::string input;
  /// Beside this process's own.
  std::map<std::string, std::string> environment;
};

/// Runs a command to its end, in a process group of its own so that Ctrl-C lets it finish. `stop`
/// kills the group. Gives how it failed, or nothing if it did not. Fails if it cannot be started.
Result<std::optional<std::string>> run_child(const ChildSpec& spec, const std::stop_token& stop);

}  // namespace koine::jobs
