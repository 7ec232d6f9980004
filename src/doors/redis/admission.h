#pragma once

#include "doors/redis/call.h"

namespace koine::redis {

/// Whether there is room, in the batch, on the disk and in memory, for what the command may write.
/// A command that only takes away is let in when the disk or the key space is full.
Outcome admit(Call& call);

/// The same for the `size` bytes that a command has worked out, before it stores them.
Outcome admit_result(Call& call, std::size_t size);

/// For a command that adds nothing, but finds that it must store a longer name or a new key.
Outcome admit_larger_key(Call& call);

/// Whether there is room for a whole transaction, before any of it runs.
Outcome admit(Session& session, const Queued& queued);

}  // namespace koine::redis
