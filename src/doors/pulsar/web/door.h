#pragma once

#include "doors/pulsar/door.h"

namespace koine::pulsar {

/// The WebSocket API and the admin paths. Requires: all three outlive the door.
[[nodiscard]] std::unique_ptr<Door> open_web_door(Gate& gate, Link& link, Commons& commons);

}  // namespace koine::pulsar
