#pragma once

#include "journal/file/data_directory.h"
#include "tools/data/commands.h"
#include "tools/data/item.h"

namespace koine::data {

/// Salvages each host of the directory at `path` in turn. Fails if it has none.
[[nodiscard]] Result<Report> read_hosts(const DataDirectory& directory, const std::string& path,
                                        const item::Sink& sink);
[[nodiscard]] Result<Report> read_hosts(const Storage& storage, const item::Sink& sink);

/// Fails, pointing to the cure, unless the host's only faults are harmless.
[[nodiscard]] Result<void> require_whole(const HostReport& host, const Storage& storage);

}  // namespace koine::data
