#pragma once

#include <CLI/CLI.hpp>

// What `--help` shows of a command: CLI11 hides whatever is in the nameless group.

namespace koine::cli {

inline std::vector<const CLI::App*> listed_commands(const CLI::App& parent) {
  return parent.get_subcommands([](const CLI::App* it) { return !it->get_group().empty(); });
}

inline std::vector<const CLI::Option*> listed_options(const CLI::App& command) {
  return command.get_options([](const CLI::Option* it) { return !it->get_group().empty(); });
}

}  // namespace koine::cli
