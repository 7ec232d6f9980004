#pragma once

#include "koine/producer.h"
#include "koine/worker.h"

// An order's keys are the options' names. A time is in milliseconds, and its name ends in `_ms`.

namespace koine::sdk::probe {

[[nodiscard]] ProducerOptions producer_options(const Json& order);
[[nodiscard]] WorkerOptions worker_options(const Json& order);

}  // namespace koine::sdk::probe
