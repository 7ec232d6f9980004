#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "access/door.h"
#include "access/gate.h"

namespace koine::amqp09 {

/// Requires: `gate` and `link` outlive the door.
[[nodiscard]] std::unique_ptr<Door> open_door(Gate& gate, Link& link);

/// The exchanges that clients expect in every virtual host.
[[nodiscard]] std::vector<std::pair<std::string, ExchangeSpec>> builtin_exchanges();

}  // namespace koine::amqp09
