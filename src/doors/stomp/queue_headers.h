#pragma once

#include "core/types.h"
#include "doors/stomp/refusal.h"

// RabbitMQ's queue arguments, which a STOMP client gives as headers.
namespace koine::stomp {

[[nodiscard]] bool has_queue_arguments(const Frame& frame);

/// With the types that an AMQP client would give them.
Result<Table, Refusal> read_queue_arguments(const Frame& frame);

/// Fails unless the queue was declared with each of `arguments`. It may have more.
Handled require_arguments(const Table& arguments, std::string_view queue, const QueueSpec& spec);

}  // namespace koine::stomp
