#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "base/worker.h"
#include "server/event_loop.h"

namespace koine {

/// A worker with a thread of its own.
class ThreadWorker final : public Worker {
 public:
  /// `name` shows in `top`; it has at most 15 characters.
  ThreadWorker(EventLoop& loop, const char* name);

  void submit(std::function<void()> job, std::function<void()> done) override;

  /// Waits for the job that is running, and drops the others.
  void stop();

 private:
  struct Task {
    std::function<void()> job;
    std::function<void()> done;
  };

  void run(const std::stop_token& stop);

  EventLoop& loop_;
  /// Null once the thread has been started, which the first job does.
  const char* name_;
  std::mutex mutex_;
  std::condition_variable_any wake_;
  std::deque<Task> tasks_;
  std::jthread thread_;
};

}  // namespace koine
