#pragma once

#include <memory>

#include "access/door.h"
#include "access/gate.h"
#include "admin/calls/broker.h"

namespace koine::admin {

/// What all connections to the `http` listener share.
struct Commons {
  /// See `HttpDoor`.
  std::size_t strangers_size = 0;
  Broker broker;
};

/// Requires: all three outlive the door.
[[nodiscard]] std::unique_ptr<Door> open_door(Gate& gate, Link& link, Commons& commons);

}  // namespace koine::admin
