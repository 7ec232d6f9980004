#pragma once

#include "base/time.h"

namespace koine {

/// Bounds work that cannot be put off to a later turn, and that does harm if it is cut short.
///
/// A paused process or a busy machine is not the work's fault. So if the thread has run for less
/// than half of the time when that is up, the work gets the same time again, once.
class TimeLimit {
 public:
  /// Starts now.
  explicit TimeLimit(Duration length);

  [[nodiscard]] Duration length() const { return length_; }
  /// It is still counted from the start.
  void multiply(int factor) { length_ *= factor; }
  /// Cheap enough for an inner loop.
  [[nodiscard]] bool is_up();

 private:
  Duration length_;
  Duration start_;
  Duration processor_time_at_start_;
  bool may_start_again_ = true;
};

}  // namespace koine
