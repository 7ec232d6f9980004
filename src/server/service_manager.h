#pragma once

#include "base/result.h"

namespace koine {

/// Tells systemd that the broker serves, if systemd has started it and asks to be told.
Result<void> tell_service_manager_of_readiness();

}  // namespace koine
