#pragma once

#include "doors/amqp10/engine/endpoint.h"

namespace koine::amqp10 {

/// Opens a link that declares and discharges local transactions. Those that are open when it ends
/// are rolled back.
Opened open_coordinator(const Attaching& attaching);

/// For a client that has not entered, and asks for what needs a user.
[[nodiscard]] inline Refusal needs_login() {
  return refuse(condition::unauthorized, "log in with SASL PLAIN, or put a token to $cbs");
}

}  // namespace koine::amqp10
