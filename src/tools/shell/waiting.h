#pragma once

#include <functional>

#include "tools/shell/session.h"

namespace koine::shell {

// Ways to let a session work until something has happened. A signal ends each early.

/// Whether `condition` came to hold in time.
bool wait_until(Session& session, const std::function<bool()>& condition, Duration patience);

/// Runs an operation to its end. `done` is called even if that is after a signal ended the wait.
Outcome await(Session& session, const std::function<void(Done)>& operation, Done done = {});

/// Returns once the broker has no more for the session's readers, or has kept on sending for long.
/// `patience` is for each round trip.
void catch_up(Session& session, Duration patience);

/// Lets the broker answer what it was sent, and stops. Only a second signal ends it early.
void leave(Session& session);

}  // namespace koine::shell
