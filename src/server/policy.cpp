#include "server/policy.h"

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

QueueRules classic_rules(const QueueSpec& spec, QueueRules policy) {
  policy.max_age.reset();
  policy.delivery_limit.reset();
  return combine(spec.rules, policy);
}

QueueRules quorum_rules(const QueueSpec& spec, const QueueRules& policy) {
  QueueRules rules = classic_rules(spec, policy);
  if (policy.overflow) rules.overflow = policy.overflow;
  // The default limit was not declared, so a policy may raise it.
  if (policy.delivery_limit && find_field(spec.arguments, "x-delivery-limit") == nullptr) {
    rules.delivery_limit.reset();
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

bool covers(Scope scope, Scope object) {
  return scope == object || scope == Scope::All ||
         (scope == Scope::Queues && object != Scope::Exchanges);
}

class HostPolicies final : public Policies {
 public:
  HostPolicies(std::vector<Policy> policies, const bmq::Domains& domains)
      : policies_(std::move(policies)) {
    for (const auto& [name, domain] : domains) {
      const bool has_quota = domain.domain_quota != QuotaLimits{};
      domains_[name] = {{.message_ttl = domain.message_ttl},
                        {domain.attempts, domain.queue_quota,
                         has_quota ? std::make_shared<Quota>(domain.domain_quota) : nullptr}};
    }
  }

  [[nodiscard]] QueueRules rules_for(std::string_view queue, const QueueSpec& spec) const override {
    switch (type_of(spec)) {
      case QueueType::Classic: return classic_rules(spec, given_to(queue, Scope::ClassicQueues));
      case QueueType::Quorum: return quorum_rules(spec, given_to(queue, Scope::QuorumQueues));
      case QueueType::Stream: return stream_rules(spec, given_to(queue, Scope::Streams));
    }
    KOINE_UNREACHABLE();
  }

  [[nodiscard]] QueueBounds bounds_for(std::string_view queue) const override {
    QueueBounds bounds = domain_of(queue).bounds;
    for (const bool is_operator : {true, false}) {
      if (const Policy* policy = best(queue, Scope::ClassicQueues, is_operator)) {
        default_to(bounds.oldest_end, policy->oldest_end);
      }
    }
    if (const auto limit = given_to(queue, Scope::ClassicQueues).delivery_limit) {
      bounds.last_resort_attempts = std::min<std::uint32_t>(*limit, UINT32_MAX - 1) + 1;
    }
    return bounds;
  }

  [[nodiscard]] std::optional<std::string> alternate_for(std::string_view exchange) const override {
    for (const bool is_operator : {true, false}) {
      const Policy* policy = best(exchange, Scope::Exchanges, is_operator);
      if (policy != nullptr && policy->alternate) return policy->alternate;
    }
    return std::nullopt;
  }

 private:
  struct DomainRules {
    QueueRules rules;
    QueueBounds bounds;
  };

  [[nodiscard]] DomainRules domain_of(std::string_view queue) const {
    const auto found = domains_.find(bmq::domain_name_of(queue));
    return found == domains_.end() ? DomainRules{} : found->second;
  }

  [[nodiscard]] QueueRules given_to(std::string_view queue, Scope object) const {
    QueueRules rules = domain_of(queue).rules;
    for (const bool is_operator : {true, false}) {
      if (const Policy* policy = best(queue, object, is_operator)) {
        rules = combine(std::move(rules), policy->rules);
      }
    }
    return rules;
  }

  [[nodiscard]] const Policy* best(std::string_view name, Scope object, bool is_operator) const {
    const Policy* found = nullptr;
    for (const Policy& policy : policies_) {
      if (policy.is_operator != is_operator || !covers(policy.scope, object)) continue;
      if (found != nullptr && policy.priority <= found->priority) continue;
      if (policy.pattern->matches(name)) found = &policy;
    }
    return found;
  }

  const std::vector<Policy> policies_;
  std::map<std::string, DomainRules, std::less<>> domains_;
};

}  // namespace

Result<void> Policy::set_pattern(const std::string& text) {
  const Result<NamePattern> compiled = NamePattern::compile(text);
  KOINE_TRY(compiled);
  pattern = *compiled;
  return {};
}

std::shared_ptr<const Policies> policies_of(std::string_view host, std::vector<Policy> policies,
                                            const bmq::Domains& domains) {
  std::erase_if(policies, [host](const Policy& policy) { return policy.host != host; });
  return std::make_shared<HostPolicies>(std::move(policies), domains);
}

}  // namespace koine
