#include "tools/shell/signals.h"

#include <array>
#include <atomic>
#include <csignal>

namespace koine::shell {
namespace {

std::array<std::atomic<bool>, NSIG> caught;
std::atomic<bool> leaving = false;

void handle_signal(int number, void (*handler)(int), int flags) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART | flags;
  ::sigaction(number, &action, nullptr);
}

}  // namespace

void catch_signals(bool at_terminal) {
  for (const int number : {SIGTERM, SIGHUP, SIGINT}) {
    struct sigaction inherited{};
    ::sigaction(number, nullptr, &inherited);
    if (number == SIGHUP && inherited.sa_handler == SIG_IGN) continue;  // Under nohup.
    handle_signal(number, [](int) { leaving = true; }, SA_RESETHAND);
  }
  if (!at_terminal) return;
  for (const int number : {SIGINT, SIGWINCH, SIGCONT}) {
    handle_signal(number, [](int arrived) { caught[arrived] = true; }, 0);
  }
}

bool asked_to_leave() { return leaving; }

bool interrupted() { return leaving || caught[SIGINT]; }

bool take_signal(int number) { return caught[number].exchange(false); }

}  // namespace koine::shell
