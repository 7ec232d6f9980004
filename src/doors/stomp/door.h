#pragma once

#include <memory>

#include "access/door.h"
#include "access/gate.h"
#include "access/link.h"

namespace koine::stomp {

/// Requires: `gate` and `link` outlive the door.
[[nodiscard]] std::unique_ptr<Door> open_door(Gate& gate, Link& link);

}  // namespace koine::stomp
