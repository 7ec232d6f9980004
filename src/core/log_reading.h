#pragma once

#include <functional>

#include "core/context.h"
#include "core/leases.h"

namespace koine {

enum class LogRead : std::uint8_t {
  AtEnd,
  /// The visitor refused a message, or enough has been done for one call.
  Stopped,
  /// The next message is being read. Ask again when the host has made progress.
  Loading,
};

/// Returning false leaves the message for the next call. It must not call back into the host.
using LogVisitor = std::function<bool(const Delivery&)>;

/// Shows what a partition retains, whatever any group has settled, and moves `from` past that and
/// past the offsets that have been freed. Reads ahead about twice as much as it showed. The
/// deliveries have no lease.
LogRead read_log(const Context& context, Leases& leases, Partition& partition, Offset& from,
                 const LogVisitor& visit);

}  // namespace koine
