#pragma once

#include <string>

#include "base/result.h"
#include "server/config.h"

namespace koine {

/// The defaults, changed as the TOML file says. A failure names the line and the likely fix.
Result<Config> load_config(const std::string& file);

}  // namespace koine
