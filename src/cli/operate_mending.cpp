#include "cli/operate_options.h"
#include "cli/options.h"

namespace koine::cli {
namespace {

void add_redrive_options(CLI::App& command, operate::RedriveOptions& options) {
  add_text(command, "--to", options.to, "QUEUE", "Send them here instead, dead letters or not");
  add_number(command, "--limit", options.limit, 1, INT64_MAX, "Stop after moving this many");
  command.add_flag("--dry-run", options.dry_run, "Only say what would move");
  command.add_flag("--bypass", options.bypass,
                   "Mark each as a replay, so that its handler can skip side effects");
  add_selection(command, options.selection);
}

void add_purge_options(CLI::App& command, operate::PurgeOptions& options) {
  add_queue_argument(command, options.queue);
  CLI::Option* const group = add_text(command, "--group", options.group, "NAME",
                                      "This group's (default: the work group's)");
  command
      .add_flag("--all-groups", options.all_groups,
                "Every group's, and what is kept for later readers")
      ->excludes(group);
  command.add_flag("--delayed", options.delayed, "Also the delayed ones that were sent to it");
  command.add_flag("-y,--yes", options.yes, "Do not ask, even at a terminal");
}

void add_message_options(CLI::App& command, operate::MessageOptions& options) {
  add_queue_argument(command, options.queue);
  CLI::Option* const ref =
      add_text(command, "ref", options.ref, "", "The message's ref, as `koine peek` shows it")
          ->check(ref_validator());
  CLI::Option* const id =
      add_text(command, "--id", options.id, "ID", "Or its id, if no other has it")->excludes(ref);
  command.callback([ref, id] {
    if (ref->empty() && id->empty()) throw CLI::RequiredError("A ref or --id");
  });
}

}  // namespace

void add_mending_commands(OperatorCommands& commands, CLI::App& app) {
  commands.add(app, "redrive", "Return a queue's dead letters to where they died", operate::redrive,
               add_redrive_options);
  commands.add(app, "purge", "Delete the messages that wait in a queue", operate::purge,
               add_purge_options);
  commands.add(app, "delete", "Delete one message", operate::delete_message,
               [](CLI::App& command, operate::MessageOptions& options) {
                 add_message_options(command, options);
                 add_text(command, "--group", options.group, "NAME",
                          "Only for this group (default: for all)");
               });
  commands.add(app, "cancel", "Cancel one delayed message", operate::cancel_message,
               add_message_options);
}

}  // namespace koine::cli
