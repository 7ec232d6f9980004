#include "doors/pulsar/outgoing.h"

#include "base/utf8.h"
#include "envelope/crossing.h"
#include "wire/pulsar/message_codec.h"

namespace koine::pulsar {
namespace {

struct PublishTime {
  std::int64_t time = 0;
  void fields(auto& io) { io(3, time); }
};

}  // namespace

Outgoing::Outgoing(const HostHandle& handle, const Delivery& delivery)
    : body(delivery.message.body) {
  const RawMessage& raw = delivery.message;
  const bool is_own = raw.format == Format::Pulsar && decode(raw.head, metadata);
  if (is_own && is_as_sent(delivery)) return;
  Message message = handle.decode(delivery);
  if (!is_own) {
    envelope::cross(message, raw.format, envelope::Binding::Pulsar, unwrapped_);
    body = message.body;
    metadata = {.producer_name = "koine",
                .sequence_id = delivery.place.offset,
                .publish_time = static_cast<std::uint64_t>(publish_time_of(delivery)),
                .uncompressed_size = body.size()};
    if (message.timestamp > WallTime())
      metadata.event_time = message.timestamp->time_since_epoch().count();
  }
  describe(metadata, std::move(message), texts_);
  if (!is_own && !metadata.partition_key && !delivery.ordering_key.empty() &&
      is_utf8(delivery.ordering_key))
    metadata.partition_key = delivery.ordering_key;
}

std::int64_t publish_time_of(const Delivery& delivery) {
  PublishTime found;
  const bool is_own =
      delivery.message.format == Format::Pulsar && decode(delivery.message.head, found);
  return is_own ? found.time : delivery.stored_at.time_since_epoch().count();
}

}  // namespace koine::pulsar
