#include "cli/operate_options.h"

namespace koine::cli {
namespace {

constexpr const char* how_passwords_come =
    "It asks for the password at a terminal, or else reads one line of standard input.";

void add_user_name(CLI::App& command, operate::UserOptions& options) {
  add_text(command, "name", options.name, "", "The user's name")->required();
}

void add_user_standing(CLI::App& command, operate::UserOptions& options) {
  add_user_name(command, options);
  command.add_flag("--full-rights", options.full_rights, "Every right in every virtual host");
  add_texts(command, "--tags", options.tags, "WORD", "What it may manage, with commas between")
      ->delimiter(',')
      ->check(CLI::IsMember({"administrator", "monitoring", "policymaker", "management"}));
}

/// A virtual host beside them would seem to confine them.
void refuse_host_for_standing(const CLI::App& command, const operate::UserOptions& options) {
  const bool names_host = command.count("--vhost") + command.get_parent()->count("--vhost") > 0;
  if (names_host && (options.full_rights || !options.tags.empty())) {
    throw CLI::ValidationError("--vhost", "full rights and tags hold in every virtual host");
  }
}

void add_new_user_options(CLI::App& command, operate::UserOptions& options) {
  add_user_standing(command, options);
  add_text(command, "--default-host", options.default_host, "NAME",
           "For its clients that name no virtual host (default: /)");
  command.footer(how_passwords_come);
  command.callback([&command, &options] { refuse_host_for_standing(command, options); });
}

/// These hold in every virtual host, so they are not changed together with what holds in one.
void exclude_standing(CLI::Option* option) {
  option->excludes("--full-rights")->excludes("--tags");
}

void add_revoke_options(CLI::App& command, operate::UserOptions& options) {
  add_user_standing(command, options);
  command.callback([&command, &options] { refuse_host_for_standing(command, options); });
}

void add_grant_options(CLI::App& command, operate::UserOptions& options) {
  add_user_standing(command, options);
  CLI::Option* const all = command.add_flag_callback(
      "--all", [&options] { options.configure = options.write = options.read = ".*"; },
      "All three rights on every name");
  exclude_standing(all);
  for (CLI::Option* right :
       {add_text(command, "--configure", options.configure, "REGEX",
                 "What it may declare and delete"),
        add_text(command, "--write", options.write, "REGEX", "What it may publish to"),
        add_text(command, "--read", options.read, "REGEX",
                 "What it may consume, look into and purge")}) {
    exclude_standing(right->excludes(all));
  }
  command.footer("What is not named stays as it is.");
  command.callback([&command, &options] {
    refuse_host_for_standing(command, options);
    if (options.configure.empty() && options.write.empty() && options.read.empty() &&
        options.tags.empty() && !options.full_rights) {
      throw CLI::RequiredError("--all, --configure, --write, --read, --tags or --full-rights");
    }
  });
}

}  // namespace

void add_user_commands(OperatorCommands& commands, CLI::App& app) {
  CLI::App& users = commands.add_family(app, "users", "Manage users and their rights");
  commands.add(users, "list", "List the users and their rights", operate::list_users,
               [](CLI::App&, operate::UserOptions&) {});
  commands.add(users, "add", "Add a user", operate::add_user, add_new_user_options);
  commands.add(users, "set-password", "Change a user's password", operate::set_password,
               [](CLI::App& command, operate::UserOptions& options) {
                 add_user_name(command, options);
                 command.footer(how_passwords_come);
               });
  commands.add(users, "delete", "Delete a user", operate::delete_user, add_user_name);
  commands.add(users, "grant", "Give a user rights in a virtual host, or tags or full rights",
               operate::grant, add_grant_options);
  commands.add(users, "revoke",
               "Take away a user's rights in a virtual host, or else what is named",
               operate::revoke, add_revoke_options);
}

}  // namespace koine::cli
