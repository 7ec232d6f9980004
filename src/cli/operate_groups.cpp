#include "cli/operate_options.h"

namespace koine::cli {
namespace {

void add_group_arguments(CLI::App& command, operate::GroupOptions& options) {
  add_queue_argument(command, options.queue);
  add_text(command, "group", options.group, "", "The group's name")->required();
}

void add_new_group_options(CLI::App& command, operate::GroupOptions& options) {
  add_group_arguments(command, options);
  add_text(command, "--start", options.start, "WORD", "At which message (default: next)")
      ->check(CLI::IsMember({"next", "oldest"}));
  CLI::Option* const filter = add_text(command, "--filter", options.filter, "EXPRESSION",
                                       "It gets only the messages whose headers pass");
  add_text(command, "--selector", options.selector, "SQL", "The same in SQL")->excludes(filter);
}

}  // namespace

void add_group_commands(OperatorCommands& commands, CLI::App& app) {
  CLI::App& groups =
      commands.add_family(app, "groups", "List, create and delete a queue's consumer groups");
  commands.add(groups, "list", "List a queue's groups", operate::list_groups,
               [](CLI::App& command, operate::GroupOptions& options) {
                 add_queue_argument(command, options.queue);
               });
  commands.add(groups, "create", "Create a durable group, which gets every message of the queue",
               operate::create_group, add_new_group_options);
  commands.add(groups, "delete", "Delete a group, and cancel its consumers", operate::delete_group,
               add_group_arguments);
}

}  // namespace koine::cli
