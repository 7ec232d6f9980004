#pragma once

#include <cstdint>

#include "tools/bench/amqp09_connection.h"
#include "tools/bench/layout.h"

namespace koine::bench {

/// Declares all of `layout`. Gives the number of messages already in the queues that the run uses.
Result<std::uint64_t> declare_topology(Amqp09Connection& connection, const Options& options,
                                       const Layout& layout);

/// Whether `delete_topology` has anything to do.
[[nodiscard]] bool has_temporaries(const Options& options, const Layout& layout);

/// Deletes what the run itself named. A queue that the user named may be older, and stays.
Result<void> delete_topology(Amqp09Connection& connection, const Options& options,
                             const Layout& layout);

}  // namespace koine::bench
