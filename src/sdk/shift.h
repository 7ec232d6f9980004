#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>

#include "koine/worker_options.h"
#include "sdk/transport/ambient.h"

namespace koine::sdk {

/// What the threads of one `Worker::run` share: how much they have done, and whether to go on.
class Shift {
 public:
  Shift(Until until, int slot_count) : until_(until), working_count_(slot_count) {}

  [[nodiscard]] const Until& until() const { return until_; }

  /// The first call asks for no more jobs to be taken, and the second for none to be waited for.
  void stop();
  /// Stops it for a reason that `Worker::run` will throw.
  void fail(std::string error);
  [[nodiscard]] int stop_count() const { return stop_count_; }
  /// False if it is stopped first.
  bool pause(Millis duration);

  /// Reserves one of `until.deliveries`, which `end_receive` keeps or returns.
  [[nodiscard]] bool begin_receive();
  /// An outage is not idleness.
  void end_receive(bool has_delivery, bool is_connected);
  void end_delivery();
  /// How many more may be reserved.
  [[nodiscard]] std::size_t remaining() const;

  void leave();
  /// Whether every slot has left. Returns early when it is stopped.
  [[nodiscard]] bool wait_for_end(Millis duration);

  [[nodiscard]] std::size_t taken_count() const;
  [[nodiscard]] std::optional<std::string> error() const;

  std::stop_source abandonment;

 private:
  const Until until_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<int> stop_count_ = 0;
  int working_count_;
  std::size_t reserved_count_ = 0;
  std::size_t taken_count_ = 0;
  std::size_t running_count_ = 0;
  Instant last_busy_ = instant_now();
  std::optional<std::string> error_;
};

}  // namespace koine::sdk
