#include "koine/worker.h"

#include <cmath>
#include <deque>

#include "sdk/payload.h"
#include "sdk/schemes.h"
#include "sdk/slot.h"
#include "sdk/stop_signals.h"
#include "sdk/transport/warning.h"

namespace koine::sdk {
namespace {

constexpr int concurrency_max = 1024;
/// How soon a signal is noticed.
constexpr Millis supervision_period{50};
constexpr Millis keep_alive_period{500};

WorkerOptions checked(WorkerOptions options) {
  if (options.queue.empty()) throw Error("a worker needs a queue");
  if (options.concurrency < 1 || options.concurrency > concurrency_max) {
    throw Error(fmt::format("`concurrency` must be from 1 to {}", concurrency_max));
  }
  if (options.max_attempts < 1) throw Error("`max_attempts` must be at least 1");
  const Backoff& backoff = options.backoff;
  if (!std::isfinite(backoff.multiplier) || backoff.multiplier <= 0)
    throw Error("a backoff's multiplier must be more than 0");
  for (const Millis time :
       {backoff.first, backoff.max, options.unknown_urn_release_delay, options.shutdown_timeout}) {
    if (time < Millis::zero() || time > delay_max)
      throw Error("a worker's times must be between nothing and ten years");
  }
  if (options.dead_letter_queue == options.queue)
    throw Error("a queue cannot be its own dead-letter queue");
  if (!options.dead_letter_queue.empty()) options.dead_letter = true;
  require_schemas_for(options.cipher.get(), options.schemas.get());
  return options;
}

/// One call of `Worker::run`. It lasts until its handlers have returned.
struct Run {
  Run(Until until, int slot_count) : shift(until, slot_count) {}

  /// Returns when each slot has left or been abandoned.
  void supervise(const WorkerOptions& options, const std::optional<StopSignals>& signals) {
    unsigned signals_seen = 0;
    Instant give_up_at = never;
    Instant keep_alive_at = instant_now() + keep_alive_period;
    while (!shift.wait_for_end(supervision_period)) {
      for (; signals && signals_seen < signals->count(); ++signals_seen) {
        shift.stop();
        if (signals_seen == 0)
          warn("stopping; a second signal gives back the jobs that are running");
      }
      const Instant now = instant_now();
      if (shift.stop_count() > 0) give_up_at = std::min(give_up_at, now + options.shutdown_timeout);
      if (shift.stop_count() > 1 || now >= give_up_at) {
        shift.abandonment.request_stop();
        for (Slot& slot : slots) slot.abandon();
      } else if (now >= keep_alive_at) {
        for (Slot& slot : slots) slot.keep_alive();
        keep_alive_at = now + keep_alive_period;
      }
    }
  }

  Shift shift;
  std::deque<Slot> slots;
};

}  // namespace

struct Worker::State {
  State(Url broker, WorkerOptions given)
      : url(std::move(broker)), options(checked(std::move(given))), handlers(options) {}

  Url url;
  WorkerOptions options;
  Handlers handlers;
  std::atomic<bool> is_running = false;
  std::mutex mutex;
  /// Null outside `run`.
  Shift* shift = nullptr;
  /// `stop` was called with no shift to tell, as when another thread is about to call `run`.
  bool has_early_stop = false;
  std::shared_ptr<Run> last_run;
};

Worker::Worker(std::string_view url, WorkerOptions options)
    : state_(std::make_unique<State>(or_throw(parse_broker_url(url)), std::move(options))) {}

Worker::~Worker() { state_->last_run.reset(); }

Worker& Worker::add(std::string urn, Handler handler) {
  if (state_->is_running) throw Error("a handler cannot be added while the worker runs");
  state_->handlers.add(std::move(urn), std::move(handler));
  return *this;
}

std::size_t Worker::run(Until until) {
  State& state = *state_;
  if (state.is_running.exchange(true)) throw Error("the worker is already running");
  const std::shared_ptr<void> end_of_run(nullptr, [&state](void*) {
    const std::scoped_lock lock(state.mutex);
    state.shift = nullptr;
    state.is_running = false;
  });
  const WorkerOptions& options = state.options;
  std::optional<StopSignals> signals;
  if (options.handle_signals) signals.emplace(2);

  std::vector<Connection> connections;
  while (std::ssize(connections) < options.concurrency) {
    connections.push_back(or_throw(Connection::open(state.url, reconnect_for_ever)));
  }
  if (options.backoff.first > Millis::zero() && !connections.front().traits().can_back_off) {
    warn("`backoff` has no effect with this URL: see the transport's page in the docs");
  }

  const auto run = std::make_shared<Run>(until, options.concurrency);
  state.last_run = run;
  {
    const std::scoped_lock lock(state.mutex);
    state.shift = &run->shift;
    if (std::exchange(state.has_early_stop, false)) run->shift.stop();
  }
  for (Connection& connection : connections) {
    run->slots.emplace_back(std::move(connection), options, state.handlers, run->shift);
  }
  run->supervise(options, signals);
  if (const std::optional<std::string> error = run->shift.error()) throw Error(*error);
  return run->shift.taken_count();
}

void Worker::stop() {
  const std::scoped_lock lock(state_->mutex);
  if (state_->shift != nullptr)
    state_->shift->stop();
  else
    state_->has_early_stop = true;
}

}  // namespace koine::sdk
