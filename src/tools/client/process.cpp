#include "tools/client/process.h"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <ctime>
#include <system_error>

namespace koine::client {
namespace {

/// Bounds the delay when a signal comes just before the wait starts.
constexpr Duration wait_max = Millis(200);

std::atomic<bool> interrupted = false;

}  // namespace

void prepare_process() {
  if (rlimit files{}; ::getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    ::setrlimit(RLIMIT_NOFILE, &files);
  }
  // The default slack of 50 microseconds would count as latency in a paced run.
  ::prctl(PR_SET_TIMERSLACK, 1UL);

  struct sigaction action{};
  action.sa_handler = [](int) { interrupted = true; };
  action.sa_flags = SA_RESETHAND;
  ::sigaction(SIGINT, &action, nullptr);
  ::sigaction(SIGTERM, &action, nullptr);
}

Duration cpu_time() {
  timespec time{};
  ::clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec);
}

Result<void> wait_for(std::span<pollfd> sockets, Duration timeout) {
  const timespec limit{.tv_nsec = std::clamp(timeout, Duration::zero(), wait_max).count()};
  if (::ppoll(sockets.data(), sockets.size(), &limit, nullptr) < 0 && errno != EINTR) {
    return Failure{fmt::format("cannot poll: {}", std::generic_category().message(errno))};
  }
  if (interrupted.exchange(false)) return Failure{"interrupted"};
  return {};
}

}  // namespace koine::client
