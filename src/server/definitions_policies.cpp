#include <fmt/core.h>

#include <algorithm>

#include "access/arguments.h"
#include "server/definitions_sections.h"

namespace koine::sections {
namespace {

/// A policy's key takes the values of the like argument, on a queue of a type that has it.
QueueRules read_as_argument(const JsonObject& keys, const std::string& key,
                            const std::string& queue_type = "classic") {
  const Value* value = keys.find(key);
  if (value == nullptr) return {};
  QueueSpec spec{.arguments = {{"x-queue-type", {queue_type}}, {"x-" + key, *value}}};
  if (const auto applied = apply_queue_arguments(spec); !applied) {
    keys.fail(key, "is invalid" + applied.error().why);
  }
  return spec.rules;
}

/// An argument may ask for ten years at most, but a policy for any time.
std::optional<Millis> read_duration(const JsonObject& keys, const std::string& key,
                                    std::optional<Millis> QueueRules::* rule) {
  const Value* value = keys.find(key);
  const Millis given(value != nullptr ? value->as_integer().value_or(0) : 0);
  if (given > Millis::zero()) return std::min(given, duration_max);
  return read_as_argument(keys, key).*rule;
}

std::optional<std::string> read_name(const JsonObject& keys, std::string_view key) {
  if (keys.find(key) == nullptr) return std::nullopt;
  std::string name = keys.text(key);
  if (name.size() > name_size_max) {
    keys.fail(key, fmt::format("must have at most {} bytes", name_size_max));
  }
  return name;
}

QueueRules read_rules(const JsonObject& keys) {
  // The argument takes any value, but a policy does not.
  if (const Value* limit = keys.find("delivery-limit"); limit != nullptr && !limit->as_integer()) {
    keys.fail("delivery-limit", "must be a whole number");
  }
  // Every dead letter is at least once, so this is only checked.
  read_as_argument(keys, "dead-letter-strategy", "quorum");
  return {.message_ttl = read_duration(keys, "message-ttl", &QueueRules::message_ttl),
          .unused_ttl = read_duration(keys, "expires", &QueueRules::unused_ttl),
          .max_messages = read_as_argument(keys, "max-length").max_messages,
          .max_bytes = read_as_argument(keys, "max-length-bytes").max_bytes,
          .max_age = read_as_argument(keys, "max-age", "stream").max_age,
          .overflow = read_as_argument(keys, "overflow").overflow,
          .dead_letter_exchange = read_name(keys, "dead-letter-exchange"),
          .dead_letter_key = read_name(keys, "dead-letter-routing-key"),
          .delivery_limit = read_as_argument(keys, "delivery-limit", "quorum").delivery_limit};
}

/// `item` has the name and the host, and `body` the rest.
void read_policy(const JsonObject& item, const JsonObject& body, bool is_operator,
                 Definitions& definitions) {
  const JsonObject keys = body.object("definition");
  Policy policy{.host = read_host(item, definitions),
                .is_operator = is_operator,
                .priority = body.integer_or("priority", 0),
                .rules = read_rules(keys),
                .alternate = read_name(keys, "alternate-exchange")};
  const std::string subject =
      describe(is_operator ? "operator policy" : "policy", item.text("name"), policy.host);
  omit_others(definitions, subject, body,
              {"name", "vhost", "pattern", "apply-to", "priority", "definition"});
  omit_others(definitions, subject, keys,
              {"message-ttl", "expires", "max-length", "max-length-bytes", "max-age", "overflow",
               "dead-letter-exchange", "dead-letter-routing-key", "dead-letter-strategy",
               "delivery-limit", "alternate-exchange"});

  const std::vector<std::string_view> scopes = Policy::scope_names();
  const std::string scope_name = body.text_or("apply-to", "all");
  const auto scope = std::ranges::find(scopes, scope_name);
  if (const Result<void> compiled = policy.set_pattern(body.text("pattern")); !compiled) {
    omit(definitions, subject, "it applies to nothing: its pattern " + compiled.error().message);
  } else if (scope == scopes.end()) {
    omit(definitions, subject, fmt::format("apply-to '{}' is not supported", scope_name));
  } else {
    policy.scope = static_cast<Policy::Scope>(scope - scopes.begin());
    definitions.policies.push_back(std::move(policy));
  }
}

}  // namespace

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
