#pragma once

#include "doors/redis/call.h"

namespace koine::redis {

/// Answers, queues or blocks a client's request. False if it must be offered again later.
/// Requires: there is a word.
[[nodiscard]] bool serve(Session& session, Arguments request);

/// Runs a blocked command again. False if it has not answered.
[[nodiscard]] bool run_again(Session& session, const Command& command, Arguments request);

/// Runs a command of a script or a transaction, as part of the caller's atomic step. It writes one
/// reply, or nothing if it refuses. Requires: `command` accepts the request.
Outcome run_nested(Session& session, const Command& command, Arguments request, resp::Reply& reply,
                   Call::Origin origin);

}  // namespace koine::redis
