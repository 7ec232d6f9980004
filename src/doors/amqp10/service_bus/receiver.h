#pragma once

#include "doors/amqp10/engine/feed.h"
#include "doors/amqp10/service_bus/entity.h"
#include "doors/amqp10/service_bus/tokens.h"

namespace koine::amqp10::service_bus {

/// Receives under a lock, or deletes as it receives. A lock outlasts the link.
class Receiver : public Feed {
 public:
  Receiver(const Attaching& attaching, Entity entity, Pass pass)
      : Feed(attaching), entity_(std::move(entity)), pass_(std::move(pass)) {}

  Handled on_wake() override;
  Result<Settlement, Refusal> interpret(const LeaseToken& lease, const Outcome& outcome) final;
  [[nodiscard]] std::optional<Settlement> on_parting(Parting) const override {
    return std::nullopt;
  }

 protected:
  [[nodiscard]] const Entity& entity() const { return entity_; }
  /// Of a message that leaves now.
  [[nodiscard]] virtual WallTime locked_until() const;
  /// Its own reason to be woken.
  [[nodiscard]] virtual Instant deadline() const { return never; }
  void set_alarm() { wake_at(std::min(deadline(), pass_.expiry(host()))); }
  void on_answered() final { set_alarm(); }
  bool deliver(const Delivery& delivery) override;

 private:
  const Entity entity_;
  Pass pass_;
};

Opened open_receiver(const Attaching& attaching, Entity entity, Pass pass);

/// Checks that the lock still holds and that the entity allows the settlement, and sets the
/// message's properties.
Handled prepare_settlement(HostHandle& handle, const Entity& entity, const LeaseToken& lease,
                           Settlement settlement, Table properties);

}  // namespace koine::amqp10::service_bus
