#pragma once

#include "doors/amqp10/engine/arrival.h"

// The addresses of RabbitMQ 4, in both of its versions.
namespace koine::amqp10::rabbitmq {

[[nodiscard]] inline bool is_own_address(std::string_view address) {
  return address.starts_with('/');
}

Opened open_link(const Attaching& attaching);
Intake relay(HostHandle& handle, std::string_view to, Arrival& arrival, Transaction* transaction);

/// The node through which RabbitMQ's own clients declare queues, exchanges and bindings.
Opened open_management(const Attaching& attaching);

/// The parts of a path, each percent-decoded. It has one at least, and only its first few.
[[nodiscard]] std::vector<std::string> split_path(std::string_view path);

}  // namespace koine::amqp10::rabbitmq
