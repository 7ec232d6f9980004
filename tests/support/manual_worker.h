#pragma once

#include <cstdint>
#include <deque>
#include <utility>

#include "base/worker.h"

namespace koine::test {

/// A worker that does nothing until it is stepped.
class ManualWorker final : public Worker {
 public:
  void submit(std::function<void()> job, std::function<void()> done) override {
    jobs_.emplace_back(std::move(job), std::move(done));
    ++submitted_;
  }

  /// Runs the oldest job, and keeps its `done` for `report`. False if there is none.
  bool work() {
    if (jobs_.empty() || is_stalled_) return false;
    auto [job, done] = std::move(jobs_.front());
    jobs_.pop_front();
    job();
    finished_.push_back(std::move(done));
    return true;
  }

  /// Runs the `done` of the oldest finished job. False if there is none.
  bool report() {
    if (finished_.empty()) return false;
    const std::function<void()> done = std::move(finished_.front());
    finished_.pop_front();
    done();
    return true;
  }

  bool step() { return report() || work(); }

  /// A stalled worker starts no job.
  void set_stalled(bool is_stalled) { is_stalled_ = is_stalled; }

  /// Drops everything, as the end of the process does.
  void abandon() {
    jobs_.clear();
    finished_.clear();
    is_stalled_ = false;
  }

  [[nodiscard]] bool is_idle() const { return jobs_.empty() && finished_.empty(); }
  [[nodiscard]] std::uint64_t submitted() const { return submitted_; }

 private:
  std::deque<std::pair<std::function<void()>, std::function<void()>>> jobs_;
  std::deque<std::function<void()>> finished_;
  std::uint64_t submitted_ = 0;
  bool is_stalled_ = false;
};

}  // namespace koine::test
