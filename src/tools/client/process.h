#pragma once

#include <poll.h>

#include <span>

#include "base/result.h"
#include "base/time.h"

namespace koine::client {

/// Allows as many open files and as precise timers as this process may have, and catches the
/// first SIGINT and SIGTERM so that the run can tidy up. A second one ends the process.
void prepare_process();

/// User and system time of this process so far.
[[nodiscard]] Duration cpu_time();

/// Returns when a socket is ready, and may return before `timeout` with none.
/// Fails, once, after a signal was caught.
Result<void> wait_for(std::span<pollfd> sockets, Duration timeout);

}  // namespace koine::client
