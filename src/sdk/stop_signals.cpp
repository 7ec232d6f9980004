#include "sdk/stop_signals.h"

#include <array>
#include <atomic>
#include <csignal>
#include <mutex>
#include <tuple>

namespace koine::sdk {
namespace {

struct CaughtSignal {
  int number;
  struct sigaction previous;
};

std::atomic<unsigned> signal_count;
std::atomic<unsigned> last_caught_signal;
std::mutex watchers_mutex;
int watcher_count = 0;
std::array<CaughtSignal, 2> caught_signals{{{SIGTERM, {}}, {SIGINT, {}}}};

void restore_handlers() {
  for (const CaughtSignal& caught : caught_signals)
    sigaction(caught.number, &caught.previous, nullptr);
}

void count_signal(int number) {
  if (++signal_count <= last_caught_signal) return;
  restore_handlers();
  std::ignore = std::raise(number);
}

}  // namespace

StopSignals::StopSignals(unsigned patience) : before_(signal_count) {
  const std::scoped_lock lock(watchers_mutex);
  last_caught_signal = before_ + patience;
  if (watcher_count++ > 0) return;
  struct sigaction action{};
  action.sa_handler = count_signal;
  action.sa_flags = SA_RESTART;
  for (CaughtSignal& caught : caught_signals) sigaction(caught.number, &action, &caught.previous);
}

StopSignals::~StopSignals() {
  const std::scoped_lock lock(watchers_mutex);
  if (--watcher_count == 0) restore_handlers();
}

unsigned StopSignals::count() const { return signal_count - before_; }

}  // namespace koine::sdk
