#include "server/policy_settings.h"

#include "server/user_settings.h"

namespace koine {
namespace {

using namespace std::chrono_literals;

/// Ten years, as for a queue's arguments.
constexpr Millis time_max = 87'600h;

Result<std::string> name_in(const Setting& setting) {
  Result<std::string> name = setting.text();
  if (!name || name->size() <= name_size_max) return name;
  return Failure{fmt::format("must have at most {} bytes", name_size_max)};
}

Policy& policy_of(Config& config, const Setting& setting) {
  return config.policies[setting.name(1)];
}

void add_matching(Schema& schema, Config& config) {
  schema.add("policies.NAME.pattern", [&](const Setting& it) -> Result<void> {
    const Result<std::string> pattern = it.text();
    KOINE_TRY(pattern);
    return policy_of(config, it).set_pattern(*pattern);
  });
  schema.add("policies.NAME.virtual_host",
             [&](const Setting& it) { return assign(policy_of(config, it).host, it.text()); });
  schema.add_check("policies.NAME.virtual_host", [&](const Setting& it) {
    return check_host(config, policy_of(config, it).host);
  });
  schema.add("policies.NAME.apply_to", [&](const Setting& it) {
    return assign(policy_of(config, it).scope, it.choice(Policy::scope_names()));
  });
  schema.add("policies.NAME.priority", [&](const Setting& it) {
    return assign(policy_of(config, it).priority, it.number(0, INT32_MAX));
  });
  schema.add("policies.NAME.operator", [&](const Setting& it) {
    return assign(policy_of(config, it).is_operator, it.flag());
  });
}

void add_rules(Schema& schema, Config& config) {
  const auto add = [&](const std::string& key, auto QueueRules::* rule, auto read) {
    schema.add("policies.NAME." + key, [&config, rule, read](const Setting& it) {
      return assign((policy_of(config, it).rules.*rule).emplace(), read(it));
    });
  };
  const auto positive_time = [](const Setting& it) { return it.duration(1ms, time_max); };
  add("message_ttl", &QueueRules::message_ttl,
      [](const Setting& it) { return it.duration(0ms, time_max); });
  add("expires", &QueueRules::unused_ttl, positive_time);
  add("max_age", &QueueRules::max_age, positive_time);
  add("max_length", &QueueRules::max_messages,
      [](const Setting& it) { return it.number(0, INT64_MAX); });
  add("max_length_bytes", &QueueRules::max_bytes,
      [](const Setting& it) { return it.size(0, 1'000'000 * gibibyte); });
  add("delivery_limit", &QueueRules::delivery_limit,
      [](const Setting& it) { return it.number(0, UINT32_MAX); });
  // The words are in the order of their enumerators.
  add("overflow", &QueueRules::overflow, [](const Setting& it) {
    return it.choice({"drop-head", "reject-publish", "reject-publish-dlx"});
  });
  add("dead_letter_exchange", &QueueRules::dead_letter_exchange, name_in);
  add("dead_letter_routing_key", &QueueRules::dead_letter_key, name_in);
  schema.add("policies.NAME.oldest_end", [&](const Setting& it) {
    return assign(policy_of(config, it).oldest_end.emplace(), it.choice({"left", "right"}));
  });
  schema.add("policies.NAME.alternate_exchange", [&](const Setting& it) {
    return assign(policy_of(config, it).alternate.emplace(), name_in(it));
  });
}

}  // namespace

void add_policy_settings(Schema& schema, Config& config) {
  schema.add_table("policies.NAME", [&](const Setting& it) -> Result<void> {
    config.policies.try_emplace(it.name(1));
    return {};
  });
  schema.add_check("policies.NAME", [&](const Setting& it) -> Result<void> {
    if (policy_of(config, it).pattern) return {};
    return Failure{"needs a pattern; \".*\" matches every name"};
  });
  add_matching(schema, config);
  add_rules(schema, config);
}

}  // namespace koine
