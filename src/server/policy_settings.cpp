#include "server/policy_settings.h"

#include <algorithm>

#include "admin/catalog/policy_definition.h"
#include "server/schema_files.h"
#include "server/user_settings.h"

namespace koine {
namespace {

using namespace std::chrono_literals;

/// Ten years, as for a queue's arguments.
constexpr Millis time_max = 87'600h;

Result<Value> name_in(const Setting& setting) {
  const Result<std::string> name = setting.text();
  KOINE_TRY(name);
  if (name->size() <= name_size_max) return Value{*name};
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

using ReadKey = std::function<Result<Value>(const Setting&)>;

template <typename Number>
Result<Value> whole_value(const Result<Number>& number) {
  KOINE_TRY(number);
  return Value{static_cast<std::int64_t>(*number)};
}

ReadKey number_key(std::uint64_t min, std::uint64_t max) {
  return [=](const Setting& it) { return whole_value(it.number(min, max)); };
}

ReadKey real_key(double min, double max) {
  return [=](const Setting& it) -> Result<Value> {
    const Result<double> real = it.real(min, max);
    KOINE_TRY(real);
    return Value{*real};
  };
}

ReadKey time_key(Millis min) {
  return [=](const Setting& it) -> Result<Value> {
    const Result<Millis> time = it.duration(min, time_max);
    KOINE_TRY(time);
    return Value{std::int64_t{time->count()}};
  };
}

ReadKey word_key(const std::vector<std::string_view>& words) {
  return [=](const Setting& it) -> Result<Value> {
    const Result<std::size_t> index = it.choice(words);
    KOINE_TRY(index);
    return Value{std::string(words[*index])};
  };
}

Result<Value> max_age_in(const Setting& setting) {
  const Result<Millis> age = setting.duration(1ms, time_max);
  KOINE_TRY(age);
  return Value{*age % 1s == 0s ? fmt::format("{}s", *age / 1s) : fmt::format("{}ms", *age / 1ms)};
}

Result<Value> schemas_in(const Setting& setting) {
  const Result<std::string> registry = setting.path();
  KOINE_TRY(registry);
  Result<Table> schemas = read_schema_files(*registry);
  if (!schemas) return Failure{"cannot be loaded: " + schemas.error().message};
  return Value{std::move(*schemas)};
}

/// Each is written into the definition, which is then read as one that came in JSON.
void add_definition_keys(Schema& schema, Config& config) {
  const auto add = [&](const std::string& key, const ReadKey& read, std::string field = "") {
    if (field.empty()) std::ranges::replace_copy(key, std::back_inserter(field), '_', '-');
    schema.add("policies.NAME." + key, [&config, read, field](const Setting& it) -> Result<void> {
      Result<Value> value = read(it);
      KOINE_TRY(value);
      policy_of(config, it).definition.push_back({field, std::move(*value)});
      return {};
    });
  };
  add("message_ttl", time_key(0ms));
  add("expires", time_key(1ms));
  add("max_age", max_age_in);
  add("max_length", number_key(0, INT64_MAX));
  add("max_length_bytes",
      [](const Setting& it) { return whole_value(it.size(0, 1'000'000 * gibibyte)); });
  add("delivery_limit", number_key(0, UINT32_MAX));
  add("overflow", word_key({"drop-head", "reject-publish", "reject-publish-dlx"}));
  add("dead_letter_exchange", name_in);
  add("dead_letter_routing_key", name_in);
  add("oldest_end", word_key({"left", "right"}));
  add("alternate_exchange", name_in);
  add("attempts", number_key(1, INT32_MAX));
  add("backoff", time_key(1ms));
  add("backoff_multiplier", real_key(1, 100));
  add("backoff_max", time_key(1ms));
  add("backoff_jitter", real_key(0, 1));
  add("dead_letter_queue", name_in);
  add("deduplication_window", time_key(1ms));
  add("retention", time_key(1ms));
  add("keep_for", time_key(0ms));
  add("schema_registry", schemas_in, "schemas");
  add("on_invalid", word_key({"refuse", "dead-letter"}));
}

Result<void> complete_policy(Policy& policy) {
  if (!policy.pattern) return Failure{"needs a pattern; \".*\" matches every name"};
  const Table keys = policy.definition;
  std::optional<Failure> failure;
  read_policy_definition(JsonObject(keys, "", failure), policy);
  if (!failure) return {};
  std::ranges::replace(failure->message, '-', '_');
  return Failure{"does not work: " + failure->message};
}

}  // namespace

void add_policy_settings(Schema& schema, Config& config) {
  schema.add_table("policies.NAME", [&](const Setting& it) -> Result<void> {
    policy_of(config, it).name = it.name(1);
    return {};
  });
  schema.add_check("policies.NAME",
                   [&](const Setting& it) { return complete_policy(policy_of(config, it)); });
  add_matching(schema, config);
  add_definition_keys(schema, config);
}

}  // namespace koine
