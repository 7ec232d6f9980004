#include "base/text.h"
#include "tools/operate/commands.h"
#include "tools/operate/context.h"
#include "tools/operate/inline_schemas.h"
#include "tools/operate/table.h"
#include "tools/operate/wording.h"

namespace koine::operate {
namespace {

Result<std::string> policies_path(Api& api) {
  const Result<std::string> host = api.virtual_host();
  KOINE_TRY(host);
  return "/api/policies/" + percent_encoded(*host);
}

Result<std::string> policy_path(Api& api, const PolicyOptions& options) {
  const Result<std::string> all = policies_path(api);
  KOINE_TRY(all);
  return *all + '/' + percent_encoded(options.name);
}

std::string definition_text(const std::string& key, const Json& value) {
  if (key != "schemas") return rule_text(key, value);
  Json urns = Json::array();
  for (const auto& schema : value.items()) urns.push_back(schema.key());
  return listed(urns);
}

std::string summary_of_rules(const Json& policy) {
  std::string text;
  for (const auto& rule : policy.at("definition").items()) {
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", rule.key(),
                        rule.key() == "schemas" ? std::to_string(rule.value().size())
                                                : rule_text(rule.key(), rule.value()));
  }
  return text;
}

std::string text_of_policy(const Screen& screen, const Json& policy) {
  Table facts = list_of_facts();
  add_fact(facts, "Virtual host", text_at(policy, "vhost"));
  add_fact(facts, "Pattern", text_at(policy, "pattern"));
  add_fact(facts, "Applies to", text_at(policy, "apply-to"));
  add_fact(facts, "Priority", text_at(policy, "priority"));
  add_fact(facts, "Source", policy.value("source", ""));
  Table rules = list_of_facts();
  for (const auto& rule : policy.at("definition").items()) {
    rules.add({{rule.key(), Tone::Faint}, definition_text(rule.key(), rule.value())});
  }
  return facts.text(screen) + section(screen, "Rules", rules);
}

Result<std::string> policy_body(const PolicyOptions& options) {
  Json rules = Json::object();
  for (const GivenRule& given : options.rules) {
    if (given.is_given) rules[std::string(given.rule->key)] = to_definition(given);
  }
  if (!options.schema_registry.empty()) {
    Result<Json> schemas = inline_schemas(options.schema_registry);
    KOINE_TRY(schemas);
    rules["schemas"] = std::move(*schemas);
  }
  return ascii_json({{"pattern", options.pattern},
                     {"apply-to", options.apply_to},
                     {"priority", options.priority},
                     {"definition", std::move(rules)}});
}

}  // namespace

Result<void> list_policies(Context& context, const PolicyOptions&) {
  const Result<std::string> path = policies_path(context.api);
  KOINE_TRY(path);
  const Result<Json> policies = context.api.call({.path = *path});
  KOINE_TRY(policies);
  const Json json{{"policies", *policies}};
  if (policies->empty()) {
    return context.tell(json, "This virtual host has no policies. `koine policies set` makes one.");
  }
  Table table({{"POLICY", Fit::Wrap},
               {"PATTERN", Fit::Wrap},
               {"PRIORITY", Fit::Number},
               {"SOURCE", Fit::Whole, true},
               {"APPLIES TO", Fit::Whole, true},
               {"RULES", Fit::Wrap}});
  for (const Json& policy : *policies) {
    table.add({text_at(policy, "name"), text_at(policy, "pattern"), text_at(policy, "priority"),
               policy.value("source", ""), text_at(policy, "apply-to"), summary_of_rules(policy)});
  }
  return context.report(json, table.text(context.screen));
}

Result<void> show_policy(Context& context, const PolicyOptions& options) {
  const Result<std::string> path = policy_path(context.api, options);
  KOINE_TRY(path);
  const Result<Json> policy = context.api.call({.path = *path});
  KOINE_TRY(policy);
  return context.report(*policy, context.screen.paragraph(options.name, Tone::Strong) +
                                     text_of_policy(context.screen, *policy));
}

Result<void> set_policy(Context& context, const PolicyOptions& options) {
  const Result<std::string> body = policy_body(options);
  KOINE_TRY(body);
  const Result<std::string> path = policy_path(context.api, options);
  KOINE_TRY(path);
  const Result<Json> before = context.api.find(*path);
  KOINE_TRY(before);
  KOINE_TRY(context.api.call({.method = "PUT", .path = *path, .body = *body}));
  const Result<Json> policy = context.api.call({.path = *path});
  KOINE_TRY(policy);

  const Screen& screen = context.screen;
  std::string text =
      screen.paragraph(fmt::format("{} policy {}.", before->is_null() ? "Created" : "Replaced",
                                   in_quotes(options.name))) +
      text_of_policy(screen, *policy);
  if (before->is_null()) return context.report(*policy, text);
  Table dropped = list_of_facts();
  for (const auto& rule : before->at("definition").items()) {
    if (policy->at("definition").contains(rule.key())) continue;
    dropped.add({{rule.key(), Tone::Warning}, definition_text(rule.key(), rule.value())});
  }
  return context.report(*policy, text + section(screen, "Rules that it no longer has", dropped));
}

Result<void> delete_policy(Context& context, const PolicyOptions& options) {
  const Result<std::string> path = policy_path(context.api, options);
  KOINE_TRY(path);
  KOINE_TRY(context.api.call({"DELETE", *path}));
  return context.tell({{"deleted", options.name}},
                      fmt::format("Deleted policy {}.", in_quotes(options.name)));
}

}  // namespace koine::operate
