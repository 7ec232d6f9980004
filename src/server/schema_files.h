#pragma once

#include <filesystem>

#include "base/result.h"
#include "message/value.h"

namespace koine {

/// The schemas that a BabelQueue `registry.json` names, by URN. A failure names the file.
Result<Table> read_schema_files(const std::filesystem::path& registry);

}  // namespace koine
