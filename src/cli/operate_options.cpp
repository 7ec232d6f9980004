#include "cli/operate_options.h"

#include <fmt/core.h>

#include "base/text.h"

namespace koine::cli {
CLI::App& OperatorCommands::add_family(CLI::App& app, const char* name, const char* description) {
  CLI::App& family = *app.add_subcommand(name, description);
  family.require_subcommand(1);
  add_shared_options(family);
  return family;
}

void OperatorCommands::add_shared_options(CLI::App& command) {
  operate::ServerOptions& server = shared_->server;
  for (CLI::Option* option :
       {add_text(command, "--server", server.url, "URL",
                 "The HTTP API (default: KOINE_SERVER, or http://127.0.0.1:15672)"),
        add_text(command, "--user", server.login, "NAME:PASSWORD",
                 "Log in (default: the URL's user, or KOINE_USER)"),
        add_text(command, "--ca-file", server.authority_file, "FILE",
                 "Trust this authority for https://"),
        add_text(command, "--vhost", server.vhost, "NAME",
                 "The virtual host (default: the user's own, or /)"),
        command.add_flag("--json", shared_->json, "Print the result as one JSON document")}) {
    option->group("Broker and output");
  }
}

void OperatorCommands::finish(CLI::App& command, operate::Action action) {
  add_shared_options(command);
  commands_.push_back(
      {&command, [shared = shared_, action = std::move(action)] {
         const Result<operate::Server> server = operate::choose_server(shared->server);
         if (!server) {
           fmt::print(stderr, "koine: {}\n", printable(server.error().message));
           return ExitCode::WrongUsage;
         }
         return run_tool([&] { return operate::run(*server, shared->json, action); });
       }});
}

CLI::Option* add_queue_argument(CLI::App& command, std::string& queue) {
  return add_text(command, "queue", queue, "", "The queue's name")->required();
}

CLI::Validator ref_validator() {
  const auto check = [](std::string_view ref) {
    const auto is_number = [](std::string_view it) {
      return parse_integer<std::uint64_t>(it).has_value();
    };
    const std::size_t colon = ref.find(':');
    const bool is_ref = colon == std::string_view::npos
                            ? is_number(ref.substr(ref.starts_with('d') ? 1 : 0))
                            : is_number(ref.substr(0, colon)) && is_number(ref.substr(colon + 1));
    return is_ref ? "" : "must be as `koine peek` shows it: 17, 2:17 or d17. An id is no ref";
  };
  return {check, ""};
}

void add_selection(CLI::App& command, operate::Selection& selection) {
  add_queue_argument(command, selection.queue);
  for (CLI::Option* option :
       {add_text(command, "--group", selection.group, "NAME",
                 "As this group has them (default: the work group)"),
        add_texts(command, "--id", selection.ids, "ID", "With this message id (repeatable)"),
        add_texts(command, "--ref", selection.refs, "REF", "At this place (repeatable)")
            ->check(ref_validator()),
        add_text(command, "--search", selection.search, "TEXT",
                 "With this text, in any case, in the body, headers or properties"),
        add_text(command, "--filter", selection.filter, "EXPRESSION",
                 R"(Whose headers pass, as in 'region == "eu"')"),
        add_text(command, "--selector", selection.selector, "SQL",
                 R"(The same in SQL, as in "region = 'eu'")"),
        add_text(command, "--reason", selection.reason, "REASON",
                 "Dead letters with this reason, such as rejected or expired"),
        add_text(command, "--from", selection.from, "QUEUE", "Dead letters of this queue")}) {
    option->group("Which messages");
  }
  command.get_option("--selector")->excludes("--filter");
}

}  // namespace koine::cli
