#include "doors/amqp10/service_bus/sender.h"

#include "doors/amqp10/engine/client.h"

namespace koine::amqp10::service_bus {
namespace {

/// Each `data` section of a message in this format is a whole message.
constexpr std::uint32_t batch_format = 0x80013700;
constexpr std::size_t batch_count_max = 65'536;

Handled check_sendable(const Entity& entity) {
  if (entity.group.empty() && !entity.is_dead_letter_queue) return {};
  return refuse(condition::not_allowed, "only a queue or a topic can be sent to");
}

class Sender final : public Inlet {
 public:
  Sender(const Attaching& attaching, Entity entity, Pass pass)
      : Inlet(attaching), entity_(std::move(entity)), pass_(std::move(pass)) {}

 private:
  Intake take(const Shipment& shipment) override {
    KOINE_TRY(pass_.check(host().wall_time()));
    if (shipment.format != batch_format) {
      KOINE_TRY(require_plain_format(shipment));
      return store(shipment.bytes, shipment.transaction);
    }
    Transaction batch(host());
    std::size_t count = 0;
    for (ByteView rest = shipment.bytes; !rest.empty();) {
      Item section;
      if (!take_item(rest, section)) return refuse(condition::decode_error, "a batch is cut short");
      const Descriptor kind = section.descriptor();
      if (kind < Descriptor::Data || kind == Descriptor::Footer) continue;
      if (kind != Descriptor::Data || !section.is_binary() || ++count > batch_count_max) {
        return refuse(condition::decode_error, "a batch holds up to {} data sections",
                      batch_count_max);
      }
      KOINE_TRY(store(section.data, shipment.transaction ? shipment.transaction : &batch));
    }
    KOINE_TRY(commit_whole(batch));
    return Encoded{};
  }

  Intake store(ByteView encoded, Transaction* transaction) {
    Arrival arrival;
    KOINE_TRY(read_arrival(client(), entity_, encoded, arrival));
    return to_intake(arrival.send(host(), entity_.queue, transaction), entity_.queue);
  }

  const Entity entity_;
  Pass pass_;
};

}  // namespace

Opened open_sender(const Attaching& attaching, Entity entity, Pass pass) {
  KOINE_TRY(check_sendable(entity));
  KOINE_TRY(to_handled(attaching.client.handle->peek_destination(entity.queue), entity.queue));
  return as_asked(std::make_unique<Sender>(attaching, std::move(entity), std::move(pass)),
                  attaching);
}

Handled read_arrival(const Client& client, const Entity& entity, ByteView encoded,
                     Arrival& arrival) {
  KOINE_TRY(check_sendable(entity));
  KOINE_TRY(arrival.read(client, encoded));
  KOINE_TRY(arrival.delay_until("x-opt-scheduled-enqueue-time", client.handle->wall_time()));
  const Properties& properties = arrival.message.properties;
  arrival.options.makes_durable = true;
  arrival.options.ordering_key = properties.group_id.value_or("");
  if (entity.settings.requires_session == true && arrival.options.ordering_key.empty()) {
    return refuse(condition::not_allowed, "{} requires a SessionId", in_quotes(entity.queue));
  }
  if (entity.settings.duplicate_window > Millis(0) && !properties.message_id.is_null()) {
    arrival.identify(Item::of(properties.message_id).data, entity.settings.duplicate_window, true);
  }
  return {};
}

}  // namespace koine::amqp10::service_bus
