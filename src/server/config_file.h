#pragma once

#include <string>

#include "base/result.h"
#include "server/config.h"

namespace koine {

/// The defaults, changed as the TOML file says, with what the definitions file adds. Either name
/// may be empty, and `definitions_file` replaces one that the TOML file gives. A failure names the
/// line and the likely fix.
Result<Config> load_config(const std::string& file, const std::string& definitions_file);

}  // namespace koine
