#include <fmt/core.h>

#include <algorithm>

#include "admin/catalog/definitions_sections.h"
#include "admin/catalog/policy_definition.h"

namespace koine::sections {

void read_policy(const JsonObject& item, const JsonObject& body, bool is_operator,
                 Definitions& definitions) {
  Policy policy{.name = item.text("name"),
                .host = read_host(item, definitions),
                .is_operator = is_operator,
                .priority = body.integer_or("priority", 0)};
  const std::string subject =
      describe(is_operator ? "operator policy" : "policy", policy.name, policy.host);
  omit_others(definitions, subject, body,
              {"name", "vhost", "pattern", "apply-to", "priority", "definition", "source"});
  for (const std::string& key : read_policy_definition(body.object("definition"), policy))
    omit(definitions, subject, fmt::format("'{}' is not supported", key));

  const std::vector<std::string_view> scopes = Policy::scope_names();
  const std::string scope_name = body.text_or("apply-to", "all");
  const auto scope = std::ranges::find(scopes, scope_name.empty() ? "all" : scope_name);
  if (const Result<void> compiled = policy.set_pattern(body.text("pattern")); !compiled) {
    omit(definitions, subject, "it applies to nothing: its pattern " + compiled.error().message);
  } else if (scope == scopes.end()) {
    omit(definitions, subject, fmt::format("apply-to '{}' is not supported", scope_name));
  } else {
    policy.scope = static_cast<Policy::Scope>(scope - scopes.begin());
    definitions.policies.push_back(std::move(policy));
  }
}

void read_policies(const JsonObject& root, Definitions& definitions) {
  for (const JsonObject& item : root.objects("policies"))
    read_policy(item, item, false, definitions);
  for (const JsonObject& item : root.objects("operator_policies")) {
    read_policy(item, item, true, definitions);
  }
  // A parameter's value is never shown: those of shovels and upstreams hold passwords.
  for (const JsonObject& item : root.objects("parameters")) {
    const std::string component = item.text("component");
    if (component == "operator_policy") {
      read_policy(item, item.object("value"), true, definitions);
      continue;
    }
    omit(definitions,
         describe(component + " parameter", item.text("name"), item.text_or("vhost", "/")),
         "it is not supported");
  }
  for (const JsonObject& item : root.objects("global_parameters")) {
    // RabbitMQ 4 exports its cluster tags even if there are none.
    if (item.others({"name"}).empty()) continue;
    omit(definitions, fmt::format("global parameter '{}'", item.text("name")),
         "it is not supported");
  }
}

}  // namespace koine::sections
