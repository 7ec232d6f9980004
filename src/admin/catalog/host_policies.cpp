#include "admin/catalog/host_policies.h"

#include <algorithm>

#include "access/arguments.h"

namespace koine {
namespace {

using Scope = Policy::Scope;

template <typename T>
void lower_to(std::optional<T>& rule, const std::optional<T>& limit) {
  if (limit && (!rule || *limit < *rule)) rule = limit;
}

template <typename T>
void default_to(std::optional<T>& rule, const std::optional<T>& fallback) {
  if (!rule) rule = fallback;
}

/// Of two limits the lower holds. For the rest, `preferred` does.
QueueRules combine(QueueRules preferred, const QueueRules& other) {
  lower_to(preferred.message_ttl, other.message_ttl);
  lower_to(preferred.unused_ttl, other.unused_ttl);
  lower_to(preferred.max_messages, other.max_messages);
  lower_to(preferred.max_bytes, other.max_bytes);
  lower_to(preferred.max_age, other.max_age);
  lower_to(preferred.delivery_limit, other.delivery_limit);
  default_to(preferred.overflow, other.overflow);
  default_to(preferred.dead_letter_exchange, other.dead_letter_exchange);
  default_to(preferred.dead_letter_key, other.dead_letter_key);
  return preferred;
}

Handling combine(Handling preferred, const Handling& other) {
  lower_to(preferred.attempts, other.attempts);
  lower_to(preferred.retention, other.retention);
  lower_to(preferred.keep_for, other.keep_for);
  default_to(preferred.backoff, other.backoff);
  default_to(preferred.duplicate_window, other.duplicate_window);
  if (preferred.dead_letter_queue.empty()) preferred.dead_letter_queue = other.dead_letter_queue;
  if (preferred.spare_queue.empty()) preferred.spare_queue = other.spare_queue;
  if (!preferred.schema) preferred.schema = other.schema;
  return preferred;
}

Handling stream_handling(const Handling& given) {
  return {.policy = given.policy,
          .spare_queue = given.schema ? given.spare_queue : "",
          .duplicate_window = given.duplicate_window,
          .schema = given.schema,
          .retention = given.retention};
}

QueueRules classic_rules(const QueueSpec& spec, QueueRules policy) {
  policy.max_age.reset();
  policy.delivery_limit.reset();
  return combine(spec.rules, policy);
}

QueueRules quorum_rules(const QueueSpec& spec, const QueueRules& policy, bool has_attempts) {
  QueueRules rules = classic_rules(spec, policy);
  if (policy.overflow) rules.overflow = policy.overflow;
  // The default limit was not declared, so a policy may raise it.
  if ((policy.delivery_limit || has_attempts) &&
      find_field(spec.arguments, "x-delivery-limit") == nullptr) {
    rules.delivery_limit = UINT32_MAX;
  }
  lower_to(rules.delivery_limit, policy.delivery_limit);
  return rules;
}

QueueRules stream_rules(const QueueSpec& spec, const QueueRules& policy) {
  QueueRules rules = spec.rules;
  if (policy.max_bytes) rules.max_bytes = policy.max_bytes;
  if (policy.max_age) rules.max_age = policy.max_age;
  return rules;
}

}  // namespace

HostPolicies::HostPolicies(const bmq::Domains& domains) {
  for (const auto& [name, domain] : domains) {
    const bool has_quota = domain.domain_quota != QuotaLimits{};
    domains_[name] = {
        {.message_ttl = domain.message_ttl},
        {{.attempts = domain.attempts, .isolates_suspects = domain.attempts.has_value()},
         domain.queue_quota,
         has_quota ? std::make_shared<Quota>(domain.domain_quota) : nullptr}};
  }
}

std::shared_ptr<const HostPolicies> HostPolicies::with(std::vector<Policy> policies) const {
  auto next = std::make_shared<HostPolicies>(bmq::Domains());
  next->policies_ = std::move(policies);
  next->domains_ = domains_;
  return next;
}

QueueRules HostPolicies::rules_for(std::string_view queue, const QueueSpec& spec) const {
  const Scope object = scope_of(spec);
  const QueueRules given = rules_given(queue, object);
  switch (type_of(spec)) {
    case QueueType::Classic: return classic_rules(spec, given);
    case QueueType::Quorum:
      return quorum_rules(spec, given, handling_given(queue, object).attempts.has_value());
    case QueueType::Stream: return stream_rules(spec, given);
  }
  KOINE_UNREACHABLE();
}

QueueBounds HostPolicies::bounds_for(std::string_view queue, const QueueSpec& spec) const {
  QueueBounds bounds = domain_of(queue).bounds;
  const Scope object = scope_of(spec);
  const Handling given = handling_given(queue, object);
  bounds.handling =
      combine(bounds.handling, object == Scope::Streams ? stream_handling(given) : given);
  bounds.handling.policy = given.policy;
  for (const bool is_operator : {true, false}) {
    if (const Policy* policy = best_policy(policies_, queue, Scope::ClassicQueues, is_operator)) {
      default_to(bounds.oldest_end, policy->oldest_end);
    }
  }
  if (const auto limit = rules_given(queue, Scope::ClassicQueues).delivery_limit) {
    bounds.last_resort_attempts = std::min<std::uint32_t>(*limit, UINT32_MAX - 1) + 1;
  }
  return bounds;
}

std::optional<std::string> HostPolicies::alternate_for(std::string_view exchange) const {
  for (const bool is_operator : {true, false}) {
    const Policy* policy = best_policy(policies_, exchange, Scope::Exchanges, is_operator);
    if (policy != nullptr && policy->alternate) return policy->alternate;
  }
  return std::nullopt;
}

HostPolicies::DomainRules HostPolicies::domain_of(std::string_view queue) const {
  const auto found = domains_.find(bmq::domain_name_of(queue));
  return found == domains_.end() ? DomainRules{} : found->second;
}

QueueRules HostPolicies::rules_given(std::string_view queue, Scope object) const {
  QueueRules rules = domain_of(queue).rules;
  bool has_dead_letter_queue = false;
  for (const bool is_operator : {true, false}) {
    const Policy* policy = best_policy(policies_, queue, object, is_operator);
    if (policy == nullptr) continue;
    rules = combine(std::move(rules), policy->rules);
    // An exchange would take the dead letters from the queue that the operator chose.
    if (has_dead_letter_queue) rules.dead_letter_exchange.reset();
    has_dead_letter_queue = !policy->handling.dead_letter_queue.empty();
  }
  return rules;
}

Handling HostPolicies::handling_given(std::string_view queue, Scope object) const {
  Handling handling;
  for (const bool is_operator : {true, false}) {
    if (const Policy* policy = best_policy(policies_, queue, object, is_operator)) {
      handling = combine(std::move(handling), policy->handling);
      handling.policy = policy->name;
    }
  }
  handling.dead_letter_queue = fill_template(handling.dead_letter_queue, queue);
  handling.spare_queue = fill_template(handling.spare_queue, queue);
  return handling;
}

}  // namespace koine
