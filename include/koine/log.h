#pragma once

#include <functional>
#include <string_view>

namespace koine::sdk {

/// Sends the SDK's warnings (a failed job, a lost connection, a dropped message) to `sink` and not
/// to standard error. Each is one line, and `sink` is called by one thread at a time.
void on_warning(std::function<void(std::string_view)> sink);

}  // namespace koine::sdk
