#pragma once

#include <cstdint>

#include "base/time.h"
#include "tools/bench/options.h"

namespace koine::bench {

/// When one publisher's messages are meant to leave. A paced schedule does not slip when the
/// broker is slow, so the wait that a slow broker causes counts as latency.
class Schedule {
 public:
  Schedule() = default;
  Schedule(const Options& options, std::uint32_t publisher, Instant start);

  /// When the next message is due: `now` if the run is not paced.
  [[nodiscard]] Instant next_due(Instant now) const {
    if (interval_nanoseconds_ == 0) return now;
    const double nanoseconds = static_cast<double>(sent_) * interval_nanoseconds_;
    return first_due_ + Duration(static_cast<Duration::rep>(nanoseconds));
  }

  [[nodiscard]] bool is_over(Instant now) const { return sent_ == count_ || now >= end_; }

  /// `never` if a count ends the run.
  [[nodiscard]] Instant end() const { return end_; }

  void advance() { ++sent_; }

 private:
  Instant first_due_;
  Instant end_ = never;
  double interval_nanoseconds_ = 0;
  std::uint64_t count_ = 0;
  std::uint64_t sent_ = 0;
};

}  // namespace koine::bench
