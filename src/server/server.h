#pragma once

#include "base/result.h"
#include "server/config.h"

namespace koine {

/// Runs the broker until SIGINT or SIGTERM, and then stops it cleanly.
Result<void> serve(const Config& config);

}  // namespace koine
