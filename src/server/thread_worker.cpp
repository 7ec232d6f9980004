#include "server/thread_worker.h"

#include <pthread.h>

#include <utility>

namespace koine {

ThreadWorker::ThreadWorker(EventLoop& loop, const char* name) : loop_(loop), name_(name) {}

void ThreadWorker::submit(std::function<void()> job, std::function<void()> done) {
  {
    const std::scoped_lock lock(mutex_);
    tasks_.push_back({std::move(job), std::move(done)});
  }
  wake_.notify_one();
  if (name_ == nullptr) return;
  thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
  pthread_setname_np(thread_.native_handle(), std::exchange(name_, nullptr));
}

void ThreadWorker::stop() {
  name_ = nullptr;
  thread_.request_stop();
  if (thread_.joinable()) thread_.join();
}

void ThreadWorker::run(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (wake_.wait(lock, stop, [this] { return !tasks_.empty(); }) && !stop.stop_requested()) {
    Task task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task.job();
    task.job = nullptr;
    loop_.post(std::move(task.done));
    lock.lock();
  }
}

}  // namespace koine
