#include "cli/shell.h"

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <memory>

#include "base/text.h"
#include "base/version.h"
#include "tools/shell/run.h"

namespace koine::cli {
namespace {

constexpr const char* shell_summary =
    "Post and read messages by hand, or as a load, over BlazingMQ's protocol";

ExitCode run_shell(const shell::CommandLine& line, const std::string& program) {
  const auto fail = [&](const Failure& failure, ExitCode code) {
    fmt::print(stderr, "{}: {}\n", program, printable(failure.message));
    return code;
  };
  Result<shell::Profile> profile = shell::read_profile(line);
  if (!profile) return fail(profile.error(), ExitCode::WrongUsage);
  const Result<shell::Options> options = shell::resolve(*profile, line.json);
  if (!options) return fail(options.error(), ExitCode::WrongUsage);
  if (line.dump_profile) {
    fmt::print("{}\n", shell::to_json(shell::arguments_of(*profile)));
    return ExitCode::Done;
  }
  const Result<void> outcome = shell::run(*options);
  return outcome ? ExitCode::Done : fail(outcome.error(), ExitCode::Failed);
}

Command add_shell_options(CLI::App& command, const std::string& program) {
  const auto line = std::make_shared<shell::CommandLine>();
  command.option_defaults()->take_last();
  shell::Profile defaults;
  for (const shell::Argument& argument : shell::arguments_of(defaults)) {
    const auto give = [line, name = std::string(argument.name)](const std::string& word) {
      line->words[name] = word;
    };
    const std::string flags(argument.flags);
    const std::string help(argument.help);
    CLI::Option* option = nullptr;
    if (std::holds_alternative<bool*>(argument.target)) {
      option = command.add_flag_callback(flags, [give] { give("true"); }, help);
    } else {
      option = command.add_option_function<std::string>(flags, give, help)->type_name("");
      const std::string preset = shell::to_json(argument);
      if (preset != "\"\"" && preset != "[]") option->default_str(preset);
    }
    if (help.empty()) option->group("");
  }
  command.add_option("--profile", line->profile_file,
                     "A JSON file of settings; options outrank it");
  command.add_flag("--dumpprofile", line->dump_profile, "Print the settings as such a file");
  command.add_flag("--json", line->json, "Print each record as one JSON object");
  return {&command, [line, program] { return run_shell(*line, program); }};
}

}  // namespace

Command add_shell(CLI::App& app) {
  return add_shell_options(*app.add_subcommand("shell", shell_summary), "koine shell");
}

bool is_bmqtool(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  return name == "bmqtool" || name == "bmqtool.tsk";
}

int run_bmqtool(int argc, char** argv) {
  CLI::App app(shell_summary, "bmqtool");
  app.set_version_flag("--version", fmt::format("koine {}", version()));
  const Command command = add_shell_options(app, "bmqtool");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 1;
  }
  switch (command.run()) {
    case ExitCode::Done: return 0;
    case ExitCode::WrongUsage: return 1;
    case ExitCode::Failed: return 2;
  }
  KOINE_UNREACHABLE();
}

}  // namespace koine::cli
