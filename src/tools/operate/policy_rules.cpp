#include "tools/operate/policy_rules.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/check.h"
#include "tools/operate/wording.h"

namespace koine::operate {

std::span<const Rule> policy_rules() {
  using enum Rule::Kind;
  static const std::vector<Rule> rules{
      {"attempts", Count, "Deliveries in all, before a message is dead-lettered"},
      {"backoff", Time, "Wait this long before the first retry"},
      {"backoff-multiplier", Factor, "And this many times longer before each next (default: 2)"},
      {"backoff-max", Time, "But never longer than this (default: 1h)"},
      {"backoff-jitter", Fraction, "The part of each wait that is random (default: 0.2)"},
      {"delivery-limit", Count, "Redeliveries on a quorum queue"},
      {"dead-letter-queue", Text,
       "Where dead letters go; {queue} is the queue's own name (default: {queue}.dlq)"},
      {"dead-letter-exchange", Text, "Or the exchange that routes them"},
      {"dead-letter-routing-key", Text, "With this key, and not their own"},
      {"deduplication-window", Time, "Drop a message whose id was seen within this time"},
      {"on-invalid", Text, "For a job that breaks its schema", {"refuse", "dead-letter"}},
      {"message-ttl", Time, "A message expires after this long"},
      {"retention", Time, "Drop older messages, on any kind of queue"},
      {"keep-for", Time, "Keep settled messages this long for later readers"},
      {"max-age", Time, "Drop a stream's older messages"},
      {"expires", Time, "Delete a queue that is unused for this long"},
      {"max-length", Count, "The most messages that may wait"},
      {"max-length-bytes", Size, "The most bytes that may wait"},
      {"overflow", Text, "At either limit", {"drop-head", "reject-publish", "reject-publish-dlx"}},
      {"oldest-end", Text, "Of a Redis list", {"left", "right"}},
      {"alternate-exchange", Text, "Where an exchange sends what it cannot route"}};
  return rules;
}

Json to_definition(const GivenRule& given) {
  // RabbitMQ has this one time as text, and knows no milliseconds.
  if (given.rule->key == "max-age") {
    const std::int64_t count = given.time.count();
    return count % 1000 == 0 ? fmt::format("{}s", count / 1000) : fmt::format("{}ms", count);
  }
  switch (given.rule->kind) {
    case Rule::Kind::Time: return given.time.count();
    case Rule::Kind::Size:
    case Rule::Kind::Count: return given.count;
    case Rule::Kind::Factor:
    case Rule::Kind::Fraction: return given.real;
    case Rule::Kind::Text: return given.text;
  }
  KOINE_UNREACHABLE();
}

std::string rule_text(std::string key, const Json& value) {
  std::ranges::replace(key, '_', '-');
  const std::span<const Rule> rules = policy_rules();
  const auto rule = std::ranges::find(rules, key, &Rule::key);
  if (value.is_number_float()) return fmt::format("{}", value.get<double>());
  if (rule == rules.end() || !value.is_number_unsigned()) return plain(value);
  if (rule->kind == Rule::Kind::Time) return exact_duration(Millis(value.get<std::int64_t>()));
  return rule->kind == Rule::Kind::Size ? exact_size(value.get<std::uint64_t>()) : plain(value);
}

}  // namespace koine::operate
