#pragma once

#include <memory>
#include <string>

#include "journal/file/disk.h"

namespace koine {

/// Opens a directory that exists.
[[nodiscard]] Result<std::unique_ptr<Disk>> open_posix_disk(const std::string& directory);

/// Opens a directory, first creating it and its parents durably if they are missing.
[[nodiscard]] Result<std::unique_ptr<Disk>> create_posix_disk(const std::string& directory);

/// Makes the names in a directory durable.
Result<void> sync_directory(const std::string& path);

}  // namespace koine
