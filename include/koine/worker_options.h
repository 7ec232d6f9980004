#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "koine/idempotency.h"
#include "koine/schemas.h"
#include "koine/tracing.h"

namespace koine::sdk {

/// Retry number n waits `min(max, first * multiplier^(n-1))`.
struct Backoff {
  std::chrono::milliseconds first{};
  double multiplier = 1;
  /// Zero is no cap.
  std::chrono::milliseconds max{};
  /// Waits a random time between nothing and that.
  bool jitter = false;
};

/// What happens to a job whose URN has no handler.
enum class UnknownUrn : std::uint8_t {
  /// As if a handler had thrown.
  Fail,
  Delete,
  /// Back to the queue, for another worker.
  Release,
  /// At once, even if `dead_letter` is off.
  DeadLetter,
};

struct WorkerOptions {
  std::string queue = "default";
  /// Handlers that run at once. Each has a thread and a connection.
  int concurrency = 1;
  /// Deliveries of a job that keeps failing, the first included.
  int max_attempts = 3;
  Backoff backoff;
  /// Keeps what has failed for good, and what cannot be read, on a queue of its own.
  bool dead_letter = false;
  /// Naming one turns `dead_letter` on. If empty, the queue's name and `dead_letter_suffix`.
  std::string dead_letter_queue;
  /// If empty, `.dlq`, or `-dlq` on SQS.
  std::string dead_letter_suffix;
  UnknownUrn on_unknown_urn = UnknownUrn::Fail;
  std::chrono::milliseconds unknown_urn_release_delay{};
  std::chrono::milliseconds shutdown_timeout = std::chrono::seconds(30);
  /// While it runs, SIGTERM and SIGINT call `stop`.
  bool handle_signals = true;
  std::shared_ptr<IdempotencyStore> idempotency;
  /// Data that breaks its schema fails the job.
  std::shared_ptr<const Schemas> schemas;
  /// Needs `schemas`, which say what to decrypt.
  std::shared_ptr<const Cipher> cipher;
  std::shared_ptr<Tracer> tracer;
};

/// When `Worker::run` returns of its own accord.
struct Until {
  /// It has taken this many deliveries.
  std::optional<std::size_t> deliveries;
  /// No job has come or been running for this long. Zero is no limit.
  std::chrono::milliseconds idle{};
};

}  // namespace koine::sdk
