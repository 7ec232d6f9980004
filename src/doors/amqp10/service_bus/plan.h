#pragma once

#include "doors/amqp10/service_bus/entity.h"

namespace koine::amqp10::service_bus {

/// A queue, a topic or a subscription that an operator has configured.
struct Plan {
  Entity entity;
  bool is_topic = false;
  std::optional<Millis> time_to_live;
  bool dead_letters_expired = false;
  /// Of a subscription. See rules.h.
  Table rules;
};

/// Creates what is missing, and applies the settings. It replaces a subscription's rules only if
/// they differ from those of its last plan, so that rules that clients have set survive a restart.
/// Requires: a topic comes before its subscriptions.
Handled carry_out(HostHandle& handle, const Plan& plan);

}  // namespace koine::amqp10::service_bus
