#include "doors/amqp10/artemis.h"
#include "doors/amqp10/artemis_address.h"
#include "doors/amqp10/engine/client.h"
#include "doors/amqp10/temporary_queue.h"

namespace koine::amqp10::artemis {
namespace {

constexpr Millis duplicate_window = std::chrono::hours(1);

Handled read_options(const HostHandle& handle, Arrival& arrival) {
  const WallTime now = handle.wall_time();
  const Incoming& message = arrival.message;
  PublishOptions& options = arrival.options;
  if (const auto delay = message.annotations.find("x-opt-delivery-delay").as_unsigned()) {
    options.delay = Millis(std::min<std::uint64_t>(*delay, duration_max.count()));
  }
  KOINE_TRY(arrival.delay_until("x-opt-delivery-time", now));
  // 0 is how JMS says that there is none.
  if (const auto expiry = message.properties.absolute_expiry_time; expiry > WallTime()) {
    options.time_to_live = std::max(Millis(0), *expiry - now - options.delay);
  }
  options.ordering_key = message.properties.group_id.value_or("");
  options.origin = handle.client();
  if (const Item id = message.application_properties.find("_AMQ_DUPL_ID"); !id.is_null()) {
    arrival.identify(id.data, duplicate_window, false);
  }
  return {};
}

Result<Address, Refusal> open_target(HostHandle& handle, std::string_view text,
                                     Expectation expected) {
  auto address = open_address(handle, text, expected, Right::Write);
  if (!address || address->group.empty()) return address;
  return refuse(condition::not_implemented, "a message cannot be sent to one subscription alone");
}

class Producer final : public Inlet {
 public:
  Producer(const Attaching& attaching, Address address, Expectation expected,
           std::unique_ptr<TemporaryQueue> temporary)
      : Inlet(attaching),
        queue_(std::move(address.queue)),
        expected_{address.kind, expected.is_temporary},
        temporary_(std::move(temporary)) {}

 private:
  Intake take(const Shipment& shipment) override {
    KOINE_TRY(require_plain_format(shipment));
    Arrival arrival;
    KOINE_TRY(arrival.read(client(), shipment.bytes));
    KOINE_TRY(read_options(host(), arrival));
    Answer<PublishReceipt> receipt = arrival.send(host(), queue_, shipment.transaction);
    if (!receipt && receipt.error() == Error::QueueNotFound && expected_.kind != QueueKind::Log) {
      KOINE_TRY(open_target(host(), queue_, expected_));
      receipt = arrival.send(host(), queue_, shipment.transaction);
    }
    return to_intake(receipt, queue_);
  }

  const std::string queue_;
  const Expectation expected_;
  const std::unique_ptr<TemporaryQueue> temporary_;
};

}  // namespace

Opened open_sender(const Attaching& attaching) {
  HostHandle& handle = *attaching.client.handle;
  Target target = *attaching.target;
  const Expectation expected = Expectation::of_terminus(target.capabilities);
  std::unique_ptr<TemporaryQueue> temporary;
  if (target.dynamic) {
    auto created = TemporaryQueue::create(handle, expected.kind.value_or(QueueKind::Work));
    KOINE_TRY(to_handled(created, "a temporary queue"));
    temporary = std::move(*created);
    target.address = temporary->name();
  }
  auto address = open_target(handle, *target.address, expected);
  KOINE_TRY(address);
  auto producer =
      std::make_unique<Producer>(attaching, std::move(*address), expected, std::move(temporary));
  const std::string capabilities = encode(std::vector<Symbol>{{"DELAYED_DELIVERY"}});
  producer->answer({.target = {encode(target)}, .offered_capabilities = {capabilities}});
  return producer;
}

Intake relay(HostHandle& handle, std::string_view to, Arrival& arrival, Transaction* transaction) {
  KOINE_TRY(read_options(handle, arrival));
  const auto address =
      open_target(handle, to, Expectation::of_message(arrival.message.annotations));
  KOINE_TRY(address);
  return to_intake(arrival.send(handle, address->queue, transaction), to);
}

}  // namespace koine::amqp10::artemis
