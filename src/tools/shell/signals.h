#pragma once

namespace koine::shell {

/// From now on SIGTERM and SIGHUP ask the program to leave. So does SIGINT, unless `at_terminal`:
/// there it only interrupts what is going on. The same request twice ends the process.
void catch_signals(bool at_terminal);

[[nodiscard]] bool asked_to_leave();

/// Whether what is going on should end, for either reason.
[[nodiscard]] bool interrupted();

/// Whether the signal has come since the last call: SIGINT at a terminal, SIGWINCH or SIGCONT.
bool take_signal(int number);

}  // namespace koine::shell
