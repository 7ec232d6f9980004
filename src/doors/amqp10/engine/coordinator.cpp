#include "doors/amqp10/engine/coordinator.h"

#include "doors/amqp10/engine/arrival.h"
#include "doors/amqp10/engine/client.h"
#include "wire/amqp10/reader.h"

namespace koine::amqp10 {
namespace {

class CoordinatorInlet final : public Inlet {
 public:
  using Inlet::Inlet;

  ~CoordinatorInlet() override {
    for (const std::string& id : declared_) client().transactions.erase(id);
  }

 private:
  Intake take(const Shipment& shipment) override {
    Incoming message;
    KOINE_TRY(read_message(shipment.bytes, message));
    const Item request = value_of(message.value);
    if (const auto declaration = read_as<Declare>(request)) return declare(*declaration);
    if (const auto order = read_as<Discharge>(request)) return discharge(*order);
    return refuse(condition::decode_error, "a coordinator takes only declare and discharge");
  }

  Intake declare(const Declare& declaration) {
    if (!declaration.global_id.is_null()) {
      return refuse(condition::not_implemented, "only local transactions are supported");
    }
    const auto id = client().transactions.declare(host());
    KOINE_TRY(id);
    declared_.insert(*id);
    state_ = encode(Declared{{*id}});
    return Encoded{state_};
  }

  Intake discharge(const Discharge& order) {
    const std::string id(order.txn_id.bytes);
    if (!declared_.contains(id)) {
      return refuse(condition::unknown_transaction, "this link declared no such transaction");
    }
    const Handled outcome = order.fail ? Handled() : (*client().transactions.find(id))->commit();
    if (!outcome && outcome.error().is_stall()) return outcome.error();
    declared_.erase(id);
    client().transactions.erase(id);
    if (!outcome) return Refusal{condition::rolled_back, outcome.error().description};
    return Encoded{};
  }

  std::set<std::string> declared_;
  std::string state_;
};

}  // namespace

Opened open_coordinator(const Attaching& attaching) {
  if (!attaching.client.handle) return needs_login();
  auto inlet = std::make_unique<CoordinatorInlet>(attaching);
  const std::string capabilities = encode(std::vector<Symbol>{
      {"amqp:local-transactions"}, {"amqp:multi-txns-per-ssn"}, {"amqp:multi-ssns-per-txn"}});
  inlet->answer({.target = {encode(Coordinator{{capabilities}})}});
  return inlet;
}

}  // namespace koine::amqp10
