#pragma once

#include <map>
#include <memory>

#include "admin/catalog/policy.h"
#include "core/policies.h"
#include "doors/bmq/domain.h"

namespace koine {

/// What one host's policies and the BlazingMQ domains give to each queue and exchange.
class HostPolicies final : public Policies {
 public:
  /// With no policy.
  explicit HostPolicies(const bmq::Domains& domains);

  /// The same domains, whose queues go on sharing their quotas, with other policies.
  [[nodiscard]] std::shared_ptr<const HostPolicies> with(std::vector<Policy> policies) const;

  [[nodiscard]] std::span<const Policy> all() const { return policies_; }

  [[nodiscard]] QueueRules rules_for(std::string_view queue, const QueueSpec& spec) const override;
  [[nodiscard]] QueueBounds bounds_for(std::string_view queue,
                                       const QueueSpec& spec) const override;
  [[nodiscard]] std::optional<std::string> alternate_for(std::string_view exchange) const override;

 private:
  struct DomainRules {
    QueueRules rules;
    QueueBounds bounds;
  };

  [[nodiscard]] DomainRules domain_of(std::string_view queue) const;
  [[nodiscard]] QueueRules rules_given(std::string_view queue, Policy::Scope object) const;
  /// Of the policies alone.
  [[nodiscard]] Handling handling_given(std::string_view queue, Policy::Scope object) const;

  std::vector<Policy> policies_;
  std::map<std::string, DomainRules, std::less<>> domains_;
};

}  // namespace koine
