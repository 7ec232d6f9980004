#pragma once

#include "message/codec.h"
#include "wire/amqp10/sections.h"

namespace koine::amqp10 {

[[nodiscard]] const Codec& codec();

/// Whose clients a message from another door is shaped for.
enum class Style : std::uint8_t { Artemis, RabbitMq, ServiceBus };

/// Writes the stored head that `message` would have had if it had come in by this door.
void write_head(Buffer& out, const Message& message, Style style);

/// Whether a header of that name may be a message annotation.
[[nodiscard]] inline bool is_extension(std::string_view name) { return name.starts_with("x-"); }

/// What RabbitMQ puts before the percent-encoded name of a queue.
inline constexpr std::string_view queue_address_prefix = "/queues/";

}  // namespace koine::amqp10
