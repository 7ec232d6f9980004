#include "doors/amqp10/service_bus/receiver.h"

#include "base/digest.h"
#include "doors/amqp10/engine/client.h"
#include "doors/amqp10/service_bus/stamps.h"
#include "wire/amqp10/values.h"

namespace koine::amqp10::service_bus {
namespace {

Settlement settlement_of(const Outcome& outcome) {
  switch (outcome.kind) {
    case Descriptor::Accepted: return Settlement::Accept;
    case Descriptor::Rejected: return Settlement::Reject;
    // An abandon counts, whatever its `delivery-failed` says.
    case Descriptor::Modified:
      return outcome.modified.undeliverable_here ? Settlement::Defer : Settlement::Fail;
    default: return Settlement::Release;
  }
}

}  // namespace

Handled Receiver::on_wake() {
  KOINE_TRY(Feed::on_wake());
  KOINE_TRY(pass_.check(host().wall_time()));
  set_alarm();
  return {};
}

Result<Settlement, Refusal> Receiver::interpret(const LeaseToken& lease, const Outcome& outcome) {
  const Settlement settlement = settlement_of(outcome);
  const Encoded properties =
      outcome.error ? outcome.error->info : outcome.modified.message_annotations;
  KOINE_TRY(prepare_settlement(host(), entity_, lease, settlement,
                               ValueReader().read_table(Item::of(properties))));
  return settlement;
}

WallTime Receiver::locked_until() const {
  return host().wall_time() + entity_.settings.lock_duration;
}

bool Receiver::deliver(const Delivery& delivery) {
  const Stamper stamper(settles_on_sending() ? std::nullopt : std::optional(locked_until()));
  send_delivery(delivery, stamper, view_of(tag_of(delivery.lease).bytes));
  return true;
}

Opened open_receiver(const Attaching& attaching, Entity entity, Pass pass) {
  if (entity.settings.requires_session == true) {
    return refuse(condition::not_allowed, "{} requires sessions, and this receiver has none",
                  in_quotes(entity.path()));
  }
  const std::string queue = entity.queue;
  const ConsumerSpec spec{.take = entity.locked_take()};
  auto receiver = std::make_unique<Receiver>(attaching, std::move(entity), std::move(pass));
  KOINE_TRY(to_handled(receiver->subscribe(queue, spec), queue));
  Source source = *attaching.source;
  source.filter = {};
  receiver->answer({.source = {encode(source)}});
  return receiver;
}

Handled prepare_settlement(HostHandle& handle, const Entity& entity, const LeaseToken& lease,
                           Settlement settlement, Table properties) {
  if (!handle.is_live(lease)) {
    return refuse(condition::lock_lost, "the lock has expired, or the message is already settled");
  }
  if (settlement == Settlement::Reject && entity.is_dead_letter_queue) {
    return refuse(condition::not_allowed, "a dead letter cannot be dead-lettered");
  }
  // Clients send a null for a reason that was not given.
  std::erase_if(properties, [](const Field& it) { return it.value == Value{}; });
  if (properties.empty() || settlement == Settlement::Accept) return {};
  return to_handled(handle.amend(lease, properties), "the message's changed properties");
}

}  // namespace koine::amqp10::service_bus
