#include "server/doors.h"

#include <array>

#include "doors/amqp09/door.h"
#include "doors/stomp/door.h"
#include "wire/amqp09/message_codec.h"
#include "wire/stomp/message_codec.h"

namespace koine {

std::span<const DoorKind> door_kinds() {
  static constexpr std::array kinds{
      DoorKind{"amqp", "amqp", 5672, 5671, amqp09::open_door, amqp09::codec},
      DoorKind{"stomp", "stomp", 61613, 61614, stomp::open_door, stomp::codec},
  };
  return kinds;
}

Codecs all_codecs() {
  Codecs codecs;
  for (const DoorKind& kind : door_kinds()) codecs.add(kind.codec());
  return codecs;
}

}  // namespace koine
