#pragma once

#include "koine/outbox.h"
#include "koine/producer.h"
#include "koine/worker.h"

// An order's keys are the options' names. A time is in milliseconds, and its name ends in `_ms`.
// `schemas` is a path, `key` is in base64, and a store or a tracer is the number of an open one.

namespace koine::sdk::probe {

[[nodiscard]] ProducerOptions producer_options(const Json& order);
[[nodiscard]] WorkerOptions worker_options(const Json& order);
[[nodiscard]] OutboxOptions outbox_options(const Json& order);

[[nodiscard]] std::shared_ptr<Cipher> cipher_of(const Json& order);
[[nodiscard]] std::shared_ptr<IdempotencyStore> store_numbered(std::size_t number);
[[nodiscard]] std::shared_ptr<Tracer> tracer_numbered(std::size_t number);

}  // namespace koine::sdk::probe
