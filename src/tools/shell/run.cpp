#include "tools/shell/run.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>

#include "tools/shell/auto_mode.h"
#include "tools/shell/interpreter.h"
#include "tools/shell/signals.h"

namespace koine::shell {
namespace {

Result<void> run_mode(const Options& options) {
  const bool shown = ::isatty(STDOUT_FILENO) == 1;
  const bool typed = options.mode == Mode::Commands && shown && ::isatty(STDIN_FILENO) == 1;
  catch_signals(typed);
  const std::unique_ptr<Console> console = typed ? make_terminal_console() : make_plain_console();
  LogSettings settings = options.log;
  if (settings.format.empty()) settings.format = shown ? "%m\n" : "%d (%t) %s %F:%l %m\n";
  Log log(*console, std::move(settings));
  if (!options.log_file.empty()) KOINE_TRY(log.copy_to(options.log_file));

  if (options.mode == Mode::Auto) return run_auto(options, log);
  if (options.mode == Mode::Check) return run_check(options, log);
  if (typed) {
    log.info(fmt::format("Type 'start' to connect to {}, 'help' for the commands, Ctrl-D to leave.",
                         options.broker.text()));
  }
  return Interpreter(options, log).run(*console);
}

}  // namespace

Result<void> run(const Options& options) {
  KOINE_TRY(run_mode(options));
  if (std::ferror(stdout) != 0) return Failure{"cannot write to standard output"};
  return {};
}

}  // namespace koine::shell
