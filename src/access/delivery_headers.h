#pragma once

#include "core/consumer.h"

namespace koine {

/// What the broker has to tell a consumer about a message, in the headers that RabbitMQ uses.
struct DeliveryHeaders {
  /// They replace the message's own of the same names.
  Table headers;
  /// It is a dead letter, so its own time to live no longer holds.
  bool drops_time_to_live = false;

  void apply_to(Message& message) const;
};

/// False for most deliveries, which then leave exactly as they came.
[[nodiscard]] inline bool may_have_delivery_headers(const Delivery& delivery) {
  return !delivery.trail.empty() || !delivery.amended_headers.empty() ||
         delivery.queue->kind == QueueKind::Log ||
         (delivery.lease.delivery > 1 && delivery.queue->rules.delivery_limit);
}

[[nodiscard]] DeliveryHeaders delivery_headers(const Delivery& delivery);

/// Those of them that a door shows even if it has no use for the rest: what a consumer has set,
/// the mark of a replay, or why a dead letter was invalid.
[[nodiscard]] Table amended_headers_of(const Delivery& delivery);

/// As `x-death` gives it.
[[nodiscard]] std::string name_of(DeathReason reason);

}  // namespace koine
