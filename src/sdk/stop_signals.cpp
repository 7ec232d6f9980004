#include "sdk/stop_signals.h"

#include <array>
#include <atomic>
#include <csignal>
#include <mutex>

namespace koine::sdk {
namespace {

struct CaughtSignal {
  int number;
  struct sigaction previous;
};

std::atomic<unsigned> signal_count;
std::mutex watchers_mutex;
int watcher_count = 0;
std::array<CaughtSignal, 2> caught_signals{{{SIGTERM, {}}, {SIGINT, {}}}};

}  // namespace

StopSignals::StopSignals() : before_(signal_count) {
  const std::scoped_lock lock(watchers_mutex);
  if (watcher_count++ > 0) return;
  struct sigaction action{};
  action.sa_handler = [](int) { ++signal_count; };
  action.sa_flags = SA_RESTART;
  for (CaughtSignal& caught : caught_signals) sigaction(caught.number, &action, &caught.previous);
}

StopSignals::~StopSignals() {
  const std::scoped_lock lock(watchers_mutex);
  if (--watcher_count > 0) return;
  for (const CaughtSignal& caught : caught_signals)
    sigaction(caught.number, &caught.previous, nullptr);
}

unsigned StopSignals::count() const { return signal_count - before_; }

}  // namespace koine::sdk
