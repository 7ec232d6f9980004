#include "base/time_limit.h"

#include <ctime>
#include <utility>

#include "base/coarse_time.h"

namespace koine {
namespace {

/// Reading it is a system call, so that is done once for each step of the coarse clock.
Duration processor_time(Duration coarse_now) {
  thread_local Duration read_at = Duration::min();
  thread_local timespec time{};
  if (std::exchange(read_at, coarse_now) != coarse_now) {
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  }
  return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec);
}

}  // namespace

TimeLimit::TimeLimit(Duration length)
    : length_(length), start_(coarse_time()), processor_time_at_start_(processor_time(start_)) {}

bool TimeLimit::is_up() {
  const Duration now = coarse_time();
  if (now - start_ <= length_) return false;
  if (!std::exchange(may_start_again_, false)) return true;
  if (processor_time(now) - processor_time_at_start_ >= length_ / 2) return true;
  start_ = now;
  return false;
}

}  // namespace koine
