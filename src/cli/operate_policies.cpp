#include "cli/operate_options.h"
#include "cli/options.h"

namespace koine::cli {
namespace {

std::string in_bytes(std::string size) try {
  std::ignore = CLI::AsSizeValue(/*kb_is_1000=*/true)(size);
  return size;
} catch (const CLI::ValidationError&) {
  throw CLI::ValidationError("must be a whole number of bytes or of a unit, as in 64KiB or 10MB");
}

CLI::Option* add_rule(CLI::App& command, operate::GivenRule& given) {
  using enum operate::Rule::Kind;
  const std::string name = fmt::format("--{}", given.rule->key);
  const std::string help(given.rule->help);
  switch (given.rule->kind) {
    case Time: return add_time(command, name, given.time, help);
    case Size:
      return add_number(command, name, given.count, 0, INT64_MAX, help)
          ->transform(in_bytes)
          ->type_name("SIZE");
    case Count: return add_number(command, name, given.count, 0, INT64_MAX, help);
    case Factor: return add_number(command, name, given.real, 1, 100, help);
    case Fraction: return add_number(command, name, given.real, 0, 1, help);
    case Text:
      // Empty text is the default exchange.
      CLI::Option* const option = command.add_option(name, given.text, help);
      if (given.rule->choices.empty()) return option->type_name("NAME");
      return option->type_name("WORD")->check(CLI::IsMember(given.rule->choices));
  }
  KOINE_UNREACHABLE();
}

void add_policy_name(CLI::App& command, operate::PolicyOptions& options) {
  add_text(command, "name", options.name, "", "The policy's name")->required();
}

void add_policy_options(CLI::App& command, operate::PolicyOptions& options) {
  add_policy_name(command, options);
  add_text(command, "pattern,--pattern", options.pattern, "REGEX",
           R"(The names that it holds for, as in '^orders\.')")
      ->required();
  add_text(command, "--apply-to", options.apply_to, "WORD", "What it holds for (default: all)")
      ->check(CLI::IsMember(
          {"all", "exchanges", "queues", "classic_queues", "quorum_queues", "streams"}));
  add_number(command, "--priority", options.priority, INT32_MIN, INT32_MAX,
             "Of the policies that match, only the highest holds");
  for (const operate::Rule& rule : operate::policy_rules()) options.rules.push_back({&rule});
  for (operate::GivenRule& given : options.rules) {
    add_rule(command, given)->group("Rules")->each([&given](const std::string&) {
      given.is_given = true;
    });
  }
  add_text(command, "--schema-registry", options.schema_registry, "FILE",
           "Check jobs against the schemas of this registry.json")
      ->group("Rules");
  command.footer(
      "A time is as in 500ms, 10s, 5m, 2h or 7d, and a size as in 4096, 64KiB or 10MiB.");
  command.callback([&options] {
    if (options.schema_registry.empty() &&
        std::ranges::none_of(options.rules, &operate::GivenRule::is_given)) {
      throw CLI::RequiredError("A rule, such as --attempts 5,");
    }
  });
}

}  // namespace

void add_policy_commands(OperatorCommands& commands, CLI::App& app) {
  CLI::App& policies = commands.add_family(
      app, "policies", "Give queues their retries, dead-lettering, schemas and limits");
  commands.add(policies, "list", "List a virtual host's policies", operate::list_policies,
               [](CLI::App&, operate::PolicyOptions&) {});
  commands.add(policies, "show", "Show one policy", operate::show_policy, add_policy_name);
  commands.add(policies, "set", "Create a policy, or replace all of it", operate::set_policy,
               add_policy_options);
  commands.add(policies, "delete", "Delete a policy", operate::delete_policy, add_policy_name);
}

}  // namespace koine::cli
