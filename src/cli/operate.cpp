#include "cli/operate.h"

#include <span>

#include "cli/operate_options.h"

namespace koine::cli {

std::vector<Command> add_operator_commands(CLI::App& app) {
  OperatorCommands commands;
  const std::size_t others = app.get_subcommands({}).size();
  add_looking_commands(commands, app);
  add_mending_commands(commands, app);
  add_group_commands(commands, app);
  add_user_commands(commands, app);
  add_policy_commands(commands, app);
  const std::vector<CLI::App*> all = app.get_subcommands({});
  for (CLI::App* command : std::span(all).subspan(others)) command->group("For a running Koine");
  return commands.take();
}

}  // namespace koine::cli
