#pragma once

#include "tools/data/item.h"
#include "tools/data/payload_source.h"

namespace koine::data {

class Mender;

/// Gives `sink` a replayed host and all of it that would outlive a restart, reading and verifying a
/// few messages at a time. Adds the queues and the damaged messages to `report`.
[[nodiscard]] Result<void> walk_host(PayloadSource& source, Mender& mender, const item::Sink& sink,
                                     HostReport& report);

}  // namespace koine::data
