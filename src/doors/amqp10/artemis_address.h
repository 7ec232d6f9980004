#pragma once

#include "access/host_handle.h"
#include "doors/amqp10/engine/refusal.h"
#include "wire/amqp10/item.h"

namespace koine::amqp10::artemis {

/// What a client says that an address is.
struct Expectation {
  std::optional<QueueKind> kind;
  bool is_temporary = false;

  [[nodiscard]] static Expectation of_terminus(Encoded capabilities);
  [[nodiscard]] static Expectation of_message(const Item& annotations);
};

struct Address {
  std::string queue;
  /// From the form `topic::subscription`.
  std::string group;
  QueueKind kind{};
};

/// Finds the queue or topic, or creates it. `right` is what the link will need.
Result<Address, Refusal> open_address(HostHandle& handle, std::string_view text,
                                      Expectation expected, Right right);

}  // namespace koine::amqp10::artemis
