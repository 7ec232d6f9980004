#include "server/doors.h"

#include <array>

#include "doors/bmq/door.h"
#include "doors/redis/door.h"
#include "doors/sqs/door.h"
#include "doors/stomp/door.h"
#include "server/amqp_port.h"
#include "wire/amqp09/message_codec.h"
#include "wire/amqp10/message_codec.h"
#include "wire/bmq/event.h"
#include "wire/bmq/message_codec.h"
#include "wire/resp/message_codec.h"
#include "wire/sqs/message_codec.h"
#include "wire/stomp/message_codec.h"

namespace koine {
namespace {

template <auto open_door>
std::unique_ptr<Door> open_alone(Gate& gate, Link& link, DoorCommons&) {
  return open_door(gate, link);
}

std::unique_ptr<Door> open_bmq(Gate& gate, Link& link, DoorCommons& commons) {
  return bmq::open_door(gate, link, commons.bmq);
}

std::unique_ptr<Door> open_redis(Gate& gate, Link& link, DoorCommons& commons) {
  return redis::open_door(gate, link, commons.redis);
}

std::unique_ptr<Door> open_sqs(Gate& gate, Link& link, DoorCommons& commons) {
  return sqs::open_door(gate, link, commons.sqs);
}

}  // namespace

std::span<const DoorKind> door_kinds() {
  static constexpr std::array kinds{
      DoorKind{"amqp", "amqp", 5672, 5671, open_amqp_port, amqp09::codec},
      DoorKind{"stomp", "stomp", 61613, 61614, open_alone<stomp::open_door>, stomp::codec},
      DoorKind{"sqs", "http", 9324, 9326, open_sqs, sqs::codec},
      DoorKind{"redis", "redis", 6379, 6380, open_redis, resp::codec},
      DoorKind{"bmq", "tcp", bmq::default_port, 30115, open_bmq, bmq::codec},
  };
  return kinds;
}

Codecs all_codecs() {
  Codecs codecs;
  for (const DoorKind& kind : door_kinds()) codecs.add(kind.codec());
  // Its door shares a port.
  codecs.add(amqp10::codec());
  return codecs;
}

}  // namespace koine
