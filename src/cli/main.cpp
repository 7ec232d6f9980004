#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <exception>
#include <vector>

#include "base/text.h"
#include "base/version.h"
#include "cli/bench.h"
#include "cli/command.h"
#include "cli/complete.h"
#include "cli/data.h"
#include "cli/hash_password.h"
#include "cli/jobs.h"
#include "cli/manual.h"
#include "cli/operate.h"
#include "cli/serve.h"
#include "cli/shell.h"

namespace koine::cli {
namespace {

/// Names only options: any other word may be a password that has strayed from its place.
ExitCode refuse_extras(const std::vector<std::string>& extras) {
  const std::string first = extras.empty() ? "" : extras.front();
  if (first.starts_with("--")) {
    fmt::print(stderr, "koine: unknown option {}\n", first.substr(0, first.find_first_of("=: ")));
  } else {
    fmt::print(stderr, "koine: an argument belongs to no option; quote a value that has spaces\n");
  }
  fmt::print(stderr, "Run with --help for more information.\n");
  return ExitCode::WrongUsage;
}

ExitCode run(int argc, char** argv) {
  CLI::App app("Koine, one message broker for many protocols", "koine");
  app.set_version_flag("--version", fmt::format("koine {}", version()));
  app.require_subcommand(1);
  std::vector<Command> commands{
      add_serve(app), add_send(app),          add_receive(app), add_work(app, argc, argv),
      add_move(app),  add_hash_password(app), add_bench(app),   add_shell(app),
      add_manual(app)};
  for (Command& command : add_data_commands(app)) commands.push_back(std::move(command));
  for (Command& command : add_operator_commands(app)) commands.push_back(std::move(command));
  // Its words are someone's half-typed command, and not for the parser.
  if (argc > 1 && argv[1] == std::string_view("complete")) {
    print_completions(app, {argv + 2, argv + argc});
    return ExitCode::Done;
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ExtrasError&) {
    return refuse_extras(app.remaining(true));
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? ExitCode::Done : ExitCode::WrongUsage;
  }
  for (const Command& command : commands) {
    if (command.options->parsed()) return command.run();
  }
  return ExitCode::WrongUsage;
}

}  // namespace
}  // namespace koine::cli

int main(int argc, char** argv) try {
  if (argc > 0 && koine::cli::is_bmqtool(argv[0])) return koine::cli::run_bmqtool(argc, argv);
  return static_cast<int>(koine::cli::run(argc, argv));
} catch (const std::exception& error) {
  fmt::print(stderr, "koine: {}\n", koine::printable(error.what()));
  return static_cast<int>(koine::cli::ExitCode::Failed);
}
