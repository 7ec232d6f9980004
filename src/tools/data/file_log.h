#pragma once

#include "journal/file/disk.h"
#include "tools/data/payload_log.h"

namespace koine::data {

/// Requires: `disk` is empty, and outlives the log.
[[nodiscard]] Result<std::unique_ptr<PayloadLog>> create_file_log(Disk& disk);

}  // namespace koine::data
