#pragma once

#include <functional>

#include "sdk/connection.h"
#include "tools/jobs/commands.h"

namespace koine::jobs {

struct Drained {
  std::size_t count = 0;
  bool was_interrupted = false;
};

using BatchSink = std::function<Result<void>(std::span<const sdk::Delivery>)>;

/// Passes a queue's messages to `sink` in batches, until a limit, SIGINT or SIGTERM. A batch is
/// acknowledged once `sink` has succeeded, on a thread of its own, and given back if it fails.
Result<Drained> drain(sdk::Connection& connection, std::string_view queue, const Limits& limits,
                      const BatchSink& sink);

}  // namespace koine::jobs
