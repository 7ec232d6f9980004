#pragma once

#include "journal/file/disk.h"
#include "tools/data/item.h"
#include "tools/data/report.h"

namespace koine::data {

/// Reads one host's store, sound or damaged, and gives `sink` all that can be saved of it. Damage
/// goes in the report: a failure means that the store could not be judged, or that `sink` failed.
/// Never writes.
[[nodiscard]] Result<HostReport> salvage_host(Disk& disk, std::string_view name,
                                              const item::Sink& sink);

}  // namespace koine::data
