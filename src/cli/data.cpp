#include "cli/data.h"

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <csignal>
#include <cstdio>

#include "tools/data/commands.h"

namespace koine::cli {
namespace {

struct Options {
  data::Storage storage;
  std::string file{data::standard_stream};
  bool json = false;
  /// Whether a file that is the standard stream is standard output.
  bool writes_file = false;
};

using Tool = Result<data::Report> (*)(const Options&);

ExitCode run(Tool tool, const Options& options) {
  // Then a limit on file size is an error that is reported and cleaned up after.
  std::ignore = std::signal(SIGXFSZ, SIG_IGN);
  const Result<data::Report> report = tool(options);
  if (!report) {
    fmt::print(stderr, "koine: {}\n", report.error().message);
    return ExitCode::Failed;
  }
  const bool is_output_taken = options.writes_file && options.file == data::standard_stream;
  std::FILE* out = is_output_taken ? stderr : stdout;
  const std::string text = options.json ? to_json(*report) : to_text(*report);
  if (std::fputs(text.c_str(), out) == EOF || std::fflush(out) == EOF) {
    // The work is done, and a repair's account of the loss must reach someone.
    std::ignore = std::fputs(("koine: cannot write this report:\n" + text).c_str(), stderr);
  }
  return report->ok ? ExitCode::Done : ExitCode::Failed;
}

}  // namespace

std::vector<Command> add_data_commands(CLI::App& app) {
  // Only one subcommand is parsed, so they can share these.
  const auto options = std::make_shared<Options>();
  std::vector<Command> commands;
  const auto add = [&](const char* name, const char* description, Tool tool) {
    CLI::App* command = app.add_subcommand(name, description);
    command
        ->add_option("--data-dir", options->storage.data_dir,
                     "Where data is kept (default: koine-data)")
        ->type_name("DIR")
        ->check([](const std::string& path) {
          return path.find("://") == std::string::npos ? "" : "a URL belongs after --journal";
        });
    if (std::string_view(name) != "repair") {
      command
          ->add_option_function<std::string>(
              "--journal",
              [options](const std::string& url) { options->storage.journal_url = url; },
              "The PostgreSQL database where it is kept instead")
          ->type_name("URL")
          ->excludes("--data-dir");
    }
    command->add_flag("--json", options->json, "Print the report as JSON");
    commands.push_back({command, [tool, options] { return run(tool, *options); }});
    return command;
  };
  add("check", "Verify a stopped broker's data, and change nothing",
      [](const Options& it) { return data::check(it.storage); });
  add("repair", "Rebuild damaged data, keep the original, and report what was lost",
      [](const Options& it) { return data::repair(it.storage.data_dir); });
  add("export", "Write a stopped broker's topology and messages as JSON Lines",
      [](const Options& it) { return data::export_lines(it.storage, it.file); })
      ->callback([options] { options->writes_file = true; })
      ->add_option("file", options->file, "The file to write (default: standard output)");
  add("import", "Add exported JSON Lines to a stopped broker's data, or make new data of them",
      [](const Options& it) { return data::import_lines(it.storage, it.file); })
      ->add_option("file", options->file, "The file to read, or - for standard input")
      ->required();
  return commands;
}

}  // namespace koine::cli
