#include "cli/serve.h"

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <memory>

#include "server/config_file.h"
#include "server/server.h"

namespace koine::cli {
namespace {

struct ServeOptions {
  std::string config_file;
  std::string definitions_file;
  std::string data_dir;
  std::string journal;
  std::vector<std::string> bind;
  std::vector<std::string> users;
  bool allow_anonymous = false;
  bool ephemeral_ports = false;
  std::string ready_file;
  std::string log_format;
};

/// The complaint does not repeat the argument, which may be a password.
std::string check_user(const std::string& argument) {
  const std::size_t colon = argument.find(':');
  return colon == std::string::npos || colon == 0 || colon + 1 == argument.size()
             ? "expected NAME:PASSWORD"
             : "";
}

/// An empty value is most often a shell variable that was not set.
std::string check_path(const std::string& argument) {
  return argument.empty() ? "the path is empty" : "";
}

Config with_options(Config config, const ServeOptions& options) {
  if (!options.data_dir.empty()) config.data_dir = options.data_dir;
  if (!options.data_dir.empty() || !options.journal.empty())
    config.cluster.journal = options.journal;
  if (!options.bind.empty()) config.bind = options.bind;
  for (const std::string& user : options.users) {
    const std::size_t colon = user.find(':');
    config.users.define_with_full_rights(user.substr(0, colon), user.substr(colon + 1));
  }
  config.allow_anonymous |= options.allow_anonymous;
  config.ephemeral_ports = options.ephemeral_ports;
  config.ready_file = options.ready_file;
  if (!options.log_format.empty())
    config.log_style = options.log_format == "json" ? log::Style::Json : log::Style::Text;
  return config;
}

Result<void> run(const ServeOptions& options, bool& is_log_json) {
  Result<Config> config = load_config(options.config_file, options.definitions_file);
  KOINE_TRY(config);
  const Config chosen = with_options(std::move(*config), options);
  is_log_json = chosen.log_style == log::Style::Json;
  return serve(chosen);
}

}  // namespace

Command add_serve(CLI::App& app) {
  const auto options = std::make_shared<ServeOptions>();
  CLI::App* command = app.add_subcommand("serve", "Run the broker");
  command
      ->add_option("--config", options->config_file,
                   "Read settings from this TOML file; options win")
      ->type_name("FILE")
      ->check(check_path);
  command
      ->add_option("--definitions", options->definitions_file,
                   "Load RabbitMQ's definitions.json or Service Bus's Config.json at each start")
      ->type_name("FILE")
      ->check(check_path);
  command->add_option("--data-dir", options->data_dir, "Where data is kept (default: koine-data)")
      ->type_name("DIR")
      ->check(check_path);
  command
      ->add_option("--journal", options->journal,
                   "Keep data in PostgreSQL, which other brokers may share")
      ->type_name("URL")
      ->check(check_path)
      ->excludes("--data-dir");
  command->add_option("--bind", options->bind, "Listen here (default: 127.0.0.1); repeatable")
      ->type_name("ADDRESS")
      ->allow_extra_args(false);
  command->add_option("--user", options->users, "Define a user with full rights; repeatable")
      ->type_name("NAME:PASSWORD")
      ->allow_extra_args(false)
      ->check(check_user);
  command->add_flag("--allow-anonymous", options->allow_anonymous,
                    "Listen beyond loopback although no user is defined");
  command->add_flag("--ephemeral-ports", options->ephemeral_ports, "Give every door a free port");
  command->add_option("--log-format", options->log_format, "Write the log as text or json")
      ->type_name("FORMAT")
      ->check(CLI::IsMember({"text", "json"}));
  command->add_option("--ready-file", options->ready_file, "Write the doors' ports here, as JSON")
      ->type_name("FILE");
  return {command, [options] {
            bool is_log_json = false;
            const Result<void> served = run(*options, is_log_json);
            if (!served && is_log_json) log::error("{}", served.error().message);
            if (!served && !is_log_json) fmt::print(stderr, "koine: {}\n", served.error().message);
            return served ? ExitCode::Done : ExitCode::Failed;
          }};
}

}  // namespace koine::cli
