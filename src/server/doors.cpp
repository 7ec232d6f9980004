#include "server/doors.h"

#include <array>

#include "doors/bmq/door.h"
#include "doors/kafka/door.h"
#include "doors/pulsar/web/door.h"
#include "doors/redis/door.h"
#include "doors/sqs/door.h"
#include "doors/stomp/door.h"
#include "server/amqp_port.h"
#include "wire/amqp09/message_codec.h"
#include "wire/amqp10/message_codec.h"
#include "wire/bmq/event.h"
#include "wire/bmq/message_codec.h"
#include "wire/kafka/message_codec.h"
#include "wire/pulsar/message_codec.h"
#include "wire/resp/message_codec.h"
#include "wire/sqs/message_codec.h"
#include "wire/stomp/message_codec.h"

namespace koine {
namespace {

template <auto open_door>
std::unique_ptr<Door> open_alone(Gate& gate, Link& link, DoorCommons&) {
  return open_door(gate, link);
}

template <auto open_door, auto own_commons>
std::unique_ptr<Door> open_with(Gate& gate, Link& link, DoorCommons& commons) {
  return open_door(gate, link, commons.*own_commons);
}

}  // namespace

void DoorCommons::forget_host(const std::string& name) {
  // A session that has logged out still points to its hub.
  if (const auto hub = redis.hubs.find(name); hub != redis.hubs.end()) hub->second = {};
  sqs.attempts.forget_host(name);
  kafka.coordinator.forget_host(name);
}

std::span<const DoorKind> door_kinds() {
  static constexpr std::array kinds{
      DoorKind{"amqp", "amqp", 5672, 5671, open_amqp_port, amqp09::codec},
      DoorKind{"stomp", "stomp", 61613, 61614, open_alone<stomp::open_door>, stomp::codec},
      DoorKind{"sqs", "http", 9324, 9326, open_with<sqs::open_door, &DoorCommons::sqs>, sqs::codec},
      DoorKind{"redis", "redis", 6379, 6380, open_with<redis::open_door, &DoorCommons::redis>,
               resp::codec},
      DoorKind{"kafka", "kafka", 9092, 9093, open_with<kafka::open_door, &DoorCommons::kafka>,
               kafka::codec},
      DoorKind{"pulsar", "pulsar", 6650, 6651, open_with<pulsar::open_door, &DoorCommons::pulsar>,
               pulsar::codec, "pulsar+ssl"},
      DoorKind{"pulsar_http", "http", 8080, 8443,
               open_with<pulsar::open_web_door, &DoorCommons::pulsar>},
      DoorKind{"bmq", "tcp", bmq::default_port, 30115, open_with<bmq::open_door, &DoorCommons::bmq>,
               bmq::codec},
      DoorKind{"http", "http", 15672, 15671, open_with<admin::open_door, &DoorCommons::admin>},
  };
  return kinds;
}

Codecs all_codecs() {
  Codecs codecs;
  for (const DoorKind& kind : door_kinds()) {
    if (kind.codec != nullptr) codecs.add(kind.codec());
  }
  // Its door shares a port.
  codecs.add(amqp10::codec());
  return codecs;
}

}  // namespace koine
