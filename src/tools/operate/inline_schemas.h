#pragma once

#include <filesystem>
#include <string>

#include "base/result.h"
#include "tools/operate/json.h"

namespace koine::operate {

/// Reads a `registry.json` and the files that it names, and gives one JSON object from each URN to
/// its schema. Numbers keep their digits. Warns on standard error of keywords with no effect.
Result<Json> inline_schemas(const std::filesystem::path& registry);

}  // namespace koine::operate
