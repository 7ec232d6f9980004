#include "doors/amqp10/door.h"

#include "doors/amqp10/artemis.h"
#include "doors/amqp10/engine/connection.h"
#include "doors/amqp10/engine/coordinator.h"
#include "doors/amqp10/rabbitmq.h"
#include "doors/amqp10/service_bus/dialect.h"

namespace koine::amqp10 {
namespace {

/// A sender with no address, whose messages each say where they go.
class Relay final : public Inlet {
 public:
  using Inlet::Inlet;

 private:
  Intake take(const Shipment& shipment) override {
    KOINE_TRY(require_plain_format(shipment));
    Arrival arrival;
    KOINE_TRY(arrival.read(client(), shipment.bytes));
    const std::optional<std::string_view> to = arrival.message.properties.to;
    if (!to)
      return refuse(condition::precondition_failed,
                    "the link has no address, and the message no 'to'");
    return rabbitmq::is_own_address(*to)
               ? rabbitmq::relay(host(), *to, arrival, shipment.transaction)
               : artemis::relay(host(), *to, arrival, shipment.transaction);
  }
};

/// Chooses by the form of each link's address.
class AllDialects final : public Dialects {
 public:
  Opened open(const Attaching& attaching) override {
    if (service_bus_.is_meant_by(attaching)) return service_bus_.open(attaching);
    if (!attaching.client.handle) return needs_login();
    const std::string_view address = attaching.address().value_or("");
    if (rabbitmq::is_own_address(address)) return rabbitmq::open_link(attaching);
    if (attaching.attach.is_receiver) return artemis::open_receiver(attaching);
    if (!address.empty() || attaching.target->dynamic) return artemis::open_sender(attaching);
    return as_asked(std::make_unique<Relay>(attaching), attaching);
  }

 private:
  service_bus::Dialect service_bus_;
};

}  // namespace

bool is_own_header(ByteView header) {
  // Whatever the protocol id, so that one for TLS is answered with the header that is supported.
  return header.starts_with("AMQP") && header.substr(5) == amqp_header.substr(5);
}

std::unique_ptr<Door> open_door(Gate& gate, Link& link, Commons& commons) {
  return std::make_unique<Connection>(gate, link, commons.containers,
                                      std::make_unique<AllDialects>());
}

}  // namespace koine::amqp10
