#pragma once

#include <functional>

namespace koine {

/// Runs slow jobs beside the loop, one at a time and in order. The server gives each worker a
/// thread; a test steps it by hand.
class Worker {
 public:
  virtual ~Worker() = default;

  /// Runs `job` off the loop and later `done` on it. Neither runs before `submit` returns control
  /// to the loop, as far as the loop can tell.
  virtual void submit(std::function<void()> job, std::function<void()> done) = 0;
};

}  // namespace koine
