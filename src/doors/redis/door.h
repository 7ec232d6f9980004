#pragma once

#include <memory>

#include "access/door.h"
#include "access/gate.h"
#include "doors/redis/hub.h"

namespace koine::redis {

/// Requires: `gate`, `link` and `commons` outlive the door.
[[nodiscard]] std::unique_ptr<Door> open_door(Gate& gate, Link& link, Commons& commons);

}  // namespace koine::redis
