#pragma once

#include "doors/amqp10/engine/composer.h"

// What Service Bus tells a client about a message, and the names by which a client asks for one.
namespace koine::amqp10::service_bus {

/// The partition is in the high bits, and all fit the 53 that JavaScript keeps exact.
[[nodiscard]] std::int64_t sequence_number_of(Place place);
[[nodiscard]] Place place_of(std::int64_t sequence_number);

/// The delivery tag, which holds the lease itself.
[[nodiscard]] Uuid tag_of(const LeaseToken& lease);
/// Clients read a tag as a .NET GUID, and write that in another byte order. It is its own inverse.
[[nodiscard]] Uuid swap_guid(Uuid uuid);
/// Of no live lease, unless it was made in this epoch.
[[nodiscard]] LeaseToken lease_of(const Uuid& tag, Epoch epoch);

class Stamper final : public Dresser {
 public:
  /// `locked_until` is nothing for a message that is not locked.
  explicit Stamper(std::optional<WallTime> locked_until) : locked_until_(locked_until) {}

  [[nodiscard]] Style style() const override { return Style::ServiceBus; }
  void label(const Delivery& delivery, Writer& writer) const override;
  void annotate(const Delivery& delivery, Writer& writer) const override;
  /// As in Azure. The JavaScript SDK cannot settle a message without one.
  [[nodiscard]] std::string id_for(const Delivery& delivery) const override;
  /// Says why a dead letter died, in Service Bus's words instead of RabbitMQ's.
  void revise(const Delivery& delivery, Table& headers) const override;

 private:
  std::optional<WallTime> locked_until_;
};

}  // namespace koine::amqp10::service_bus
