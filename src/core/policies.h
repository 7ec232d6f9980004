#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/bounds.h"
#include "core/types.h"

namespace koine {

/// An operator's rules, matched by name. They are asked when a queue or exchange is created, at
/// each start and when they are replaced, and are not stored.
class Policies {
 public:
  virtual ~Policies() = default;

  /// The rules that hold: `spec.rules`, with whatever a policy adds.
  [[nodiscard]] virtual QueueRules rules_for(std::string_view queue,
                                             const QueueSpec& spec) const = 0;
  [[nodiscard]] virtual QueueBounds bounds_for(std::string_view /*queue*/,
                                               const QueueSpec& /*spec*/) const {
    return {};
  }
  /// Asked only for an exchange that was declared with none.
  [[nodiscard]] virtual std::optional<std::string> alternate_for(
      std::string_view exchange) const = 0;
};

}  // namespace koine
