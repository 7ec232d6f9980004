#pragma once

#include "doors/amqp10/engine/arrival.h"
#include "doors/amqp10/service_bus/entity.h"
#include "doors/amqp10/service_bus/tokens.h"

namespace koine::amqp10::service_bus {

Opened open_sender(const Attaching& attaching, Entity entity, Pass pass);

/// Reads one message that is meant for the entity.
Handled read_arrival(const Client& client, const Entity& entity, ByteView encoded,
                     Arrival& arrival);

}  // namespace koine::amqp10::service_bus
