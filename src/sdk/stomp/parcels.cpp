#include "sdk/stomp/parcels.h"

#include <algorithm>
#include <array>

#include "message/text_headers.h"
#include "sdk/transport/ambient.h"
#include "wire/stomp/message_codec.h"
#include "wire/stomp/stored_head.h"

namespace koine::sdk {
namespace {

constexpr std::uint8_t artemis_usual_priority = 4;

/// Whether a header steers a frame or is stamped by a broker, and so is no part of a message.
bool is_brokers_business(std::string_view name) {
  static constexpr std::array names{"subscription",     "message-id",        "ack",
                                    "redelivered",      "receipt",           "transaction",
                                    "destination-type", "x-stream-offset",   "x-delivery-count",
                                    "x-acquired-count", "JMSXDeliveryCount", "NATIVE_MESSAGE_ID"};
  static constexpr std::array prefixes{"AMQ_SCHEDULED_", "_AMQ_",          "__AMQ_",
                                       "JMS_AMQP_",      "x-first-death-", "x-last-death-"};
  name = stomp::trimmed(name);
  return std::ranges::find(names, name) != names.end() ||
         std::ranges::any_of(prefixes, [name](const char* it) { return name.starts_with(it); });
}

}  // namespace

void finish_stomp_send(stomp::FrameWriter& send, const Parcel& parcel, StompServer server,
                       const std::optional<std::string>& user) {
  Message message = parcel.properties;
  message.body = parcel.body;
  message.persistent = message.persistent.value_or(true);
  // Brokers refuse another's name.
  if (message.user_id != user) message.user_id.reset();
  std::erase_if(message.headers, [](const Field& it) { return is_brokers_business(it.name); });
  put_key(message, parcel.key);
  if (parcel.delay > Millis::zero())
    send.add("AMQ_SCHEDULED_DELAY", std::to_string(parcel.delay.count()));
  if (server == StompServer::Artemis) {
    // Without it Artemis makes a multicast address, which keeps nothing.
    send.add("destination-type", "ANYCAST");
    message.timestamp.reset();
    if (const std::optional<Millis> life = std::exchange(message.time_to_live, std::nullopt)) {
      const WallTime end = wall_now() + parcel.delay + std::min(*life, delay_max);
      send.add("expires", std::to_string(end.time_since_epoch().count()));
    }
  }
  stomp::finish_message(send, message);
}

Parcel read_stomp_message(const stomp::Frame& message, StompServer server) {
  std::vector<stomp::Header> headers(message.headers.begin(), message.headers.end());
  std::erase_if(headers, [](const stomp::Header& it) { return is_brokers_business(it.name); });
  Buffer head;
  stomp::write_stored_head(head, {.headers = headers});
  Parcel parcel{.body = std::string(message.body),
                .properties = stomp::codec().decode({.head = head.view()})};
  parcel.key = take_key(parcel.properties);
  if (server == StompServer::Artemis) {
    // It puts these on every message. An `expires` has become the time to live.
    std::erase_if(parcel.properties.headers, [](const Field& it) { return it.name == "expires"; });
    if (parcel.properties.priority == artemis_usual_priority) parcel.properties.priority.reset();
  }
  return parcel;
}

}  // namespace koine::sdk
