#pragma once

#include <string>
#include <vector>

#include "server/listeners.h"

namespace koine {

/// Replaces the file in one step, so that a reader sees all of it or none.
Result<void> write_ready_file(const std::string& path, const std::vector<OpenListener>& listeners);

/// Succeeds if there is none.
Result<void> remove_ready_file(const std::string& path);

}  // namespace koine
