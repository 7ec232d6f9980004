#pragma once

#include <memory>
#include <vector>

#include "access/name_pattern.h"
#include "core/policies.h"
#include "doors/bmq/domain.h"

namespace koine {

/// Rules for the queues and exchanges whose names match, as RabbitMQ has them.
struct Policy {
  enum class Scope : std::uint8_t { All, Exchanges, Queues, ClassicQueues, QuorumQueues, Streams };

  /// In the order of the enumerators.
  [[nodiscard]] static std::vector<std::string_view> scope_names() {
    return {"all", "exchanges", "queues", "classic_queues", "quorum_queues", "streams"};
  }

  Result<void> set_pattern(const std::string& text);

  std::string host = "/";
  /// It holds beside the ordinary policy that matches, and can only tighten that one's limits.
  bool is_operator = false;
  std::optional<NamePattern> pattern;
  Scope scope = Scope::All;
  std::int64_t priority = 0;
  QueueRules rules;
  std::optional<std::string> alternate;
  std::optional<ListEnd> oldest_end;
};

/// Those of `policies` that belong to `host`, and the limits of `domains`. Among matches of the
/// same priority the first wins. Requires: each has a pattern.
[[nodiscard]] std::shared_ptr<const Policies> policies_of(std::string_view host,
                                                          std::vector<Policy> policies,
                                                          const bmq::Domains& domains);

}  // namespace koine
