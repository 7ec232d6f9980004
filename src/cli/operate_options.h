#pragma once

#include <CLI/CLI.hpp>

#include <memory>
#include <vector>

#include "cli/command.h"
#include "cli/options.h"
#include "tools/operate/commands.h"

namespace koine::cli {

/// Collects the operator's commands, and gives each the options that say where the broker is.
class OperatorCommands {
 public:
  /// `add_options` is called at once, with the new subcommand and its `Options`.
  template <typename Options, typename AddOptions>
  void add(CLI::App& parent, const char* name, const char* description,
           Result<void> (*tool)(operate::Context&, const Options&), AddOptions add_options) {
    const auto options = std::make_shared<Options>();
    CLI::App& command = *parent.add_subcommand(name, description);
    add_options(command, *options);
    finish(command, [tool, options](operate::Context& context) { return tool(context, *options); });
  }

  /// A subcommand that has others.
  CLI::App& add_family(CLI::App& app, const char* name, const char* description);

  [[nodiscard]] std::vector<Command> take() { return std::move(commands_); }

 private:
  struct Shared {
    operate::ServerOptions server;
    bool json = false;
  };

  void add_shared_options(CLI::App& command);
  void finish(CLI::App& command, operate::Action action);

  /// Only one subcommand is parsed, so they can share these.
  std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
  std::vector<Command> commands_;
};

/// The positional argument.
CLI::Option* add_queue_argument(CLI::App& command, std::string& queue);

[[nodiscard]] CLI::Validator ref_validator();

/// The queue, and the options that pick some of its messages.
void add_selection(CLI::App& command, operate::Selection& selection);

// Each is in a file of its own.
void add_looking_commands(OperatorCommands& commands, CLI::App& app);
void add_mending_commands(OperatorCommands& commands, CLI::App& app);
void add_group_commands(OperatorCommands& commands, CLI::App& app);
void add_user_commands(OperatorCommands& commands, CLI::App& app);
void add_policy_commands(OperatorCommands& commands, CLI::App& app);

}  // namespace koine::cli
