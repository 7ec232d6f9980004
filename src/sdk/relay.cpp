#include <algorithm>
#include <atomic>
#include <mutex>
#include <thread>

#include "base/text.h"
#include "koine/outbox.h"
#include "koine/producer.h"
#include "sdk/stop_signals.h"
#include "sdk/transport/ambient.h"
#include "sdk/transport/warning.h"

namespace koine::sdk {
namespace {

constexpr std::size_t relay_batch_size_max = 10'000;
constexpr int drain_pass_count_max = 10'000;
constexpr Millis relay_pause_max = std::chrono::hours(24);
/// A signal can wake no thread, so a pause looks for one this often.
constexpr Millis relay_stop_check_period{20};

void check_relay_options(const RelayOptions& options) {
  if (options.batch_size < 1 || options.batch_size > relay_batch_size_max) {
    throw Error(fmt::format("a relay's `batch_size` must be from 1 to {}", relay_batch_size_max));
  }
  for (const Millis pause : {options.backoff_step, options.backoff_max, options.poll_interval}) {
    if (pause < Millis::zero() || pause > relay_pause_max)
      throw Error("a relay's pauses must be between nothing and a day");
  }
}

}  // namespace

class Relay::State {
 public:
  // The producer does not wait for a lost broker, because the relay's own backoff does.
  State(std::shared_ptr<OutboxStore> store, std::string_view broker_url, RelayOptions options)
      : store_(std::move(store)),
        options_(options),
        producer_(broker_url, {.reconnect_for = Millis::zero()}) {}

  Relayed flush_up_to(int pass_count) {
    const std::scoped_lock lock(mutex_);
    Relayed total;
    while (pass_count-- > 0 && flush(total)) {
    }
    return total;
  }

  Relayed run() {
    const std::scoped_lock lock(mutex_);
    if (options_.handle_signals) signals_.emplace(1);
    const std::shared_ptr<void> end_of_run(nullptr, [this](void*) { signals_.reset(); });
    Relayed total;
    for (std::int64_t failure_count = 0; !is_stopped();) {
      try {
        if (!flush(total)) pause(options_.poll_interval);
        failure_count = 0;
      } catch (const std::exception& error) {
        if (failure_count == 0)
          warn("the relay's store has failed: {}; trying again", error.what());
        pause(std::max(backoff(failure_count++), options_.poll_interval));
      }
    }
    return total;
  }

  void stop() { is_stopped_ = true; }

 private:
  /// Adds to `total`, and says whether it published any.
  bool flush(Relayed& total) {
    if (is_stopped()) return false;
    const std::unique_lock turn(*store_, std::try_to_lock);
    if (!turn) return false;
    const std::size_t published_before = total.published;
    std::vector<std::string> unmarked;
    for (const OutboxRow& row : store_->fetch_unpublished(options_.batch_size)) {
      if (is_stopped()) break;
      const std::optional<std::string> error = publish(row);
      if (!error) {
        unmarked.push_back(row.id);
        ++total.published;
        continue;
      }
      ++total.failed;
      warn("row {} of the outbox stays pending: {}", in_quotes(row.id), *error);
      // Now, because what is unmarked when the process dies in a pause is published again.
      mark_published(unmarked);
      store_->mark_failed(row.id, *error);
      pause(backoff(row.attempts));
    }
    mark_published(unmarked);
    return total.published > published_before;
  }

  /// Gives the error, if there is one.
  std::optional<std::string> publish(const OutboxRow& row) try {
    producer_.publish_encoded(row.queue, row.body);
    return std::nullopt;
  } catch (const Error& error) {
    return error.what();
  }

  void mark_published(std::vector<std::string>& ids) {
    if (!ids.empty()) store_->mark_published(ids);
    ids.clear();
  }

  [[nodiscard]] Millis backoff(std::int64_t earlier_failures) const {
    const std::int64_t steps = std::clamp<std::int64_t>(earlier_failures, 0, INT32_MAX) + 1;
    return std::min(options_.backoff_step * steps, options_.backoff_max);
  }

  void pause(Millis duration) {
    const Instant end = instant_now() + duration;
    while (!is_stopped() && instant_now() < end)
      std::this_thread::sleep_for(std::min(time_until(end), relay_stop_check_period));
  }

  bool is_stopped() {
    if (signals_ && signals_->count() > 0) stop();
    return is_stopped_;
  }

  std::shared_ptr<OutboxStore> store_;
  RelayOptions options_;
  Producer producer_;
  std::mutex mutex_;
  std::optional<StopSignals> signals_;
  std::atomic<bool> is_stopped_ = false;
};

Relay::Relay(std::shared_ptr<OutboxStore> store, std::string_view broker_url,
             RelayOptions options) {
  if (!store) throw Error("a relay needs a store");
  check_relay_options(options);
  state_ = std::make_unique<State>(std::move(store), broker_url, options);
}

Relay::~Relay() = default;

Relayed Relay::flush() { return state_->flush_up_to(1); }
Relayed Relay::drain() { return state_->flush_up_to(drain_pass_count_max); }
Relayed Relay::run() { return state_->run(); }
void Relay::stop() { state_->stop(); }

}  // namespace koine::sdk
