#pragma once

#include <map>
#include <memory>

#include "access/door.h"
#include "access/gate.h"

namespace koine::amqp10 {

/// What all the connections of the door share.
struct Commons {
  /// See `Containers`.
  std::multimap<std::pair<std::string, std::string>, bool> containers;
};

/// Whether a connection that starts with these eight bytes speaks AMQP 1.0.
[[nodiscard]] bool is_own_header(ByteView header);

[[nodiscard]] std::unique_ptr<Door> open_door(Gate& gate, Link& link, Commons& commons);

}  // namespace koine::amqp10
