#pragma once

#include "doors/amqp10/artemis_address.h"

// A JMS subscription is a group of its topic. Only one that was made here is ever replaced or
// deleted here: another door's group of the same name is just joined.
namespace koine::amqp10::artemis {

/// The topic that has the JMS subscription of that name.
[[nodiscard]] std::optional<std::string> topic_of(HostHandle& handle,
                                                  std::string_view subscription);

/// One that is asked for with another topic or selector starts afresh.
Handled provide_subscription(HostHandle& handle, const Address& address, bool is_durable,
                             const Filter& selector);

/// Refuses while it has consumers.
Handled end_subscription(HostHandle& handle, const Address& address);

}  // namespace koine::amqp10::artemis
