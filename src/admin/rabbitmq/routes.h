#pragma once

#include "admin/calls/call.h"

namespace koine::admin::rabbitmq {

/// The part of RabbitMQ's management API that tools rely on.
[[nodiscard]] std::span<const Route> routes();

}  // namespace koine::admin::rabbitmq
