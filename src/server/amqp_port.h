#pragma once

#include "server/doors.h"

namespace koine {

/// Passes a connection to the door of the AMQP version that its first eight bytes name.
[[nodiscard]] std::unique_ptr<Door> open_amqp_port(Gate& gate, Link& link, DoorCommons& commons);

}  // namespace koine
