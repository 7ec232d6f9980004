#pragma once

#include "access/host_handle.h"
#include "doors/stomp/refusal.h"
#include "wire/stomp/address.h"

namespace koine::stomp {

/// Where a SEND or SUBSCRIBE points.
struct Target {
  /// As the client wrote it.
  std::string_view destination;
  /// The kind of queue that Artemis's `ANYCAST` or `MULTICAST` insists on.
  std::optional<QueueKind> kind;
};

/// Reads `destination` into `address`, and the routing type from `type_header`.
Result<Target, Refusal> read_target(const Frame& frame, std::string_view type_header,
                                    Address& address);

/// Sets `flag` if the frame has that header.
Handled read_flag(const Frame& frame, std::string_view name, bool& flag);

/// `spec` as changed by RabbitMQ's `durable`, `auto-delete` and `exclusive` headers.
Result<QueueSpec, Refusal> read_queue_spec(const Frame& frame, QueueSpec spec);

/// Creates the queue unless there is one, from `spec` and the frame's queue arguments. Those must
/// agree with a queue that exists. Gives the kind of the queue that is there.
Result<QueueKind, Refusal> ensure_queue(HostHandle& handle, const Frame& frame,
                                        std::string_view name, QueueSpec spec);

/// Makes sure of the queue that `address` names, creating it if the address's form allows. A new
/// queue has the target's kind, or else `default_kind`. Gives the kind of the queue that is there.
Result<QueueKind, Refusal> provide_queue(HostHandle& handle, const Frame& frame,
                                         const Target& target, const Address& address,
                                         QueueKind default_kind = QueueKind::Work);

}  // namespace koine::stomp
