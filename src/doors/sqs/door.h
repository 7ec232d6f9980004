#pragma once

#include <memory>

#include "access/door.h"
#include "access/gate.h"
#include "doors/sqs/commons.h"

namespace koine::sqs {

/// Requires: all three outlive the door.
[[nodiscard]] std::unique_ptr<Door> open_door(Gate& gate, Link& link, Commons& commons);

}  // namespace koine::sqs
