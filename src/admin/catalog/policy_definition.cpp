#include "admin/catalog/policy_definition.h"

#include <fmt/core.h>

#include <algorithm>

#include "access/arguments.h"
#include "admin/calls/json.h"
#include "base/text.h"
#include "core/list_name.h"

namespace koine {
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

/// RabbitMQ's smallest unit is the second.
std::optional<Millis> read_max_age(const JsonObject& keys) {
  const std::string text = keys.text_or("max-age", "");
  if (text.ends_with("ms")) {
    const auto count = parse_integer<std::int64_t>(text.substr(0, text.size() - 2));
    if (count && *count > 0) return std::min(Millis(*count), duration_max);
  }
  return read_as_argument(keys, "max-age", "stream").max_age;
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
          .max_age = read_max_age(keys),
          .overflow = read_as_argument(keys, "overflow").overflow,
          .dead_letter_exchange = read_name(keys, "dead-letter-exchange"),
          .dead_letter_key = read_name(keys, "dead-letter-routing-key"),
          .delivery_limit = read_as_argument(keys, "delivery-limit", "quorum").delivery_limit};
}

std::optional<Millis> read_millis(const JsonObject& keys, std::string_view key, std::int64_t min) {
  if (keys.find(key) == nullptr) return std::nullopt;
  const std::int64_t count = keys.integer_or(key, min);
  if (count < min) keys.fail(key, fmt::format("must be {} or more milliseconds", min));
  return std::min(Millis(count), duration_max);
}

double read_real(const JsonObject& keys, std::string_view key, double fallback, double min,
                 double max) {
  const Value* value = keys.find(key);
  if (value == nullptr) return fallback;
  std::optional<double> real = value->as_integer();
  if (const auto* fraction = value->get_if<double>()) real = *fraction;
  if (real && *real >= min && *real <= max) return *real;
  keys.fail(key, fmt::format("must be a number from {} to {}", min, max));
  return fallback;
}

std::optional<Backoff> read_backoff(const JsonObject& keys) {
  const std::optional<Millis> initial = read_millis(keys, "backoff", 1);
  if (!initial) {
    for (const std::string_view key : {"backoff-multiplier", "backoff-max", "backoff-jitter"}) {
      if (keys.find(key) != nullptr) keys.fail(key, "needs backoff, the first wait, beside it");
    }
    return std::nullopt;
  }
  const Backoff usual;
  const Millis longest =
      read_millis(keys, "backoff-max", 1).value_or(std::max(usual.longest, *initial));
  if (longest < *initial) keys.fail("backoff-max", "must not be less than backoff");
  return Backoff{*initial, read_real(keys, "backoff-multiplier", usual.multiplier, 1, 100), longest,
                 read_real(keys, "backoff-jitter", usual.jitter, 0, 1)};
}

std::string read_queue_template(const JsonObject& keys) {
  constexpr std::string_view key = "dead-letter-queue";
  const std::optional<std::string> name = read_name(keys, key);
  if (!name) return "";
  const std::size_t at = name->find(queue_placeholder);
  if (name->empty() || *name == queue_placeholder || is_hidden_name(*name)) {
    keys.fail(key, "must name another queue, such as \"{queue}.dead\"");
  } else if (at != name->rfind(queue_placeholder)) {
    keys.fail(key, "may hold {queue} only once");
  } else if (at != std::string::npos && name->size() > template_size_max) {
    keys.fail(key, fmt::format("must have at most {} bytes", template_size_max));
  } else if (keys.find("dead-letter-exchange") != nullptr) {
    keys.fail(key, "cannot be used with dead-letter-exchange; keep one of the two");
  }
  return *name;
}

std::shared_ptr<const SchemaRule> read_schemas(const JsonObject& keys,
                                               std::vector<std::string>& warnings) {
  if (keys.find("schemas") == nullptr) {
    if (keys.find("on-invalid") != nullptr) keys.fail("on-invalid", "needs schemas to check");
    return nullptr;
  }
  auto rule = std::make_shared<SchemaRule>();
  const std::string action = keys.text_or("on-invalid", "refuse");
  rule->dead_letters = action == "dead-letter";
  if (!rule->dead_letters && action != "refuse")
    keys.fail("on-invalid", R"(must be "refuse" or "dead-letter")");
  const JsonObject schemas = keys.object("schemas");
  for (const auto& [urn, schema] : schemas.fields()) {
    auto parsed = envelope::parse_schema(admin::dumped(admin::json_of(schema)),
                                         "the schema of " + in_quotes(urn));
    if (!parsed) {
      schemas.fail(urn, "must be a schema, which is an object");
      continue;
    }
    warnings.insert(warnings.end(), parsed->warnings.begin(), parsed->warnings.end());
    rule->schemas.emplace(urn, std::move(parsed->schema));
  }
  return rule;
}

Handling read_handling(const JsonObject& keys, std::vector<std::string>& warnings) {
  Handling handling{.backoff = read_backoff(keys),
                    .dead_letter_queue = read_queue_template(keys),
                    .duplicate_window = read_millis(keys, "deduplication-window", 1),
                    .schema = read_schemas(keys, warnings),
                    .retention = read_millis(keys, "retention", 1),
                    .keep_for = read_millis(keys, "keep-for", 0)};
  if (keys.find("attempts") != nullptr) {
    const std::int64_t attempts = keys.integer_or("attempts", 1);
    if (attempts < 1 || attempts > INT32_MAX)
      keys.fail("attempts", fmt::format("must be from 1 to {}", INT32_MAX));
    handling.attempts = static_cast<std::uint32_t>(attempts);
  }
  if (handling.attempts || handling.schema) handling.spare_queue = "{queue}.dlq";
  return handling;
}

std::optional<ListEnd> read_oldest_end(const JsonObject& keys) {
  if (keys.find("oldest-end") == nullptr) return std::nullopt;
  const std::string end = keys.text("oldest-end");
  if (end != "left" && end != "right") keys.fail("oldest-end", R"(must be "left" or "right")");
  return end == "left" ? ListEnd::Left : ListEnd::Right;
}

}  // namespace

std::vector<std::string> read_policy_definition(const JsonObject& keys, Policy& policy) {
  policy.rules = read_rules(keys);
  policy.handling = read_handling(keys, policy.warnings);
  policy.alternate = read_name(keys, "alternate-exchange");
  policy.oldest_end = read_oldest_end(keys);
  std::vector<std::string> unsupported = keys.others({"message-ttl",
                                                      "expires",
                                                      "max-length",
                                                      "max-length-bytes",
                                                      "max-age",
                                                      "overflow",
                                                      "dead-letter-exchange",
                                                      "dead-letter-routing-key",
                                                      "dead-letter-strategy",
                                                      "delivery-limit",
                                                      "alternate-exchange",
                                                      "oldest-end",
                                                      "attempts",
                                                      "backoff",
                                                      "backoff-multiplier",
                                                      "backoff-max",
                                                      "backoff-jitter",
                                                      "dead-letter-queue",
                                                      "deduplication-window",
                                                      "retention",
                                                      "keep-for",
                                                      "on-invalid",
                                                      "schemas"});
  policy.definition = keys.fields();
  std::erase_if(policy.definition, [&](const Field& field) {
    return std::ranges::count(unsupported, field.name) > 0;
  });
  return unsupported;
}

}  // namespace koine
