#pragma once

#include <memory>

#include "access/door.h"
#include "access/gate.h"
#include "doors/pulsar/commons.h"

namespace koine::pulsar {

/// The binary protocol. Requires: all three outlive the door.
[[nodiscard]] std::unique_ptr<Door> open_door(Gate& gate, Link& link, Commons& commons);

}  // namespace koine::pulsar
