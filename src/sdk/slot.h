#pragma once

#include <mutex>
#include <thread>

#include "sdk/connection.h"
#include "sdk/handlers.h"
#include "sdk/shift.h"

namespace koine::sdk {

/// One thread and one connection, which run one job at a time. While a handler runs, the connection
/// is free for the worker's own thread to keep alive or to give the job back on.
class Slot {
 public:
  /// Starts at once. Requires: the references outlive this.
  Slot(Connection connection, const WorkerOptions& options, const Handlers& handlers, Shift& shift);

  void keep_alive();

  /// If a handler is running, gives its job back, closes the connection and leaves the shift.
  void abandon();

 private:
  using Lock = std::unique_lock<std::mutex>;

  void work();
  Outcome<void> take_one(Lock& lock);
  [[nodiscard]] Settlement decide(const Delivery& delivery, Lock& lock);
  [[nodiscard]] Settlement run(const Delivery& delivery, Job& job);
  void settle(const Delivery& delivery, const Settlement& settlement);
  [[nodiscard]] std::size_t window() const;
  void note_duration(Duration duration);
  void leave();

  const WorkerOptions& options_;
  const Handlers& handlers_;
  Shift& shift_;
  Rules rules_;
  std::mutex mutex_;
  /// Empty once it has left.
  std::optional<Connection> connection_;
  /// Set while the mutex is let go for a handler.
  const Delivery* running_ = nullptr;
  int quick_job_count_ = 0;
  std::jthread thread_;
};

}  // namespace koine::sdk
