#pragma once

#include "journal/file/store.h"
#include "tools/data/item.h"
#include "tools/data/report.h"

namespace koine::data {

class Mender;

/// Gives `sink` all of a replayed host that would outlive a restart, reading and verifying one
/// message at a time. Adds the queues and the damaged messages to `report`.
[[nodiscard]] Result<void> walk_host(const Store& store, Mender& mender, const item::Sink& sink,
                                     HostReport& report);

}  // namespace koine::data
