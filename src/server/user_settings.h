#pragma once

#include "server/config.h"
#include "server/schema.h"

namespace koine {

/// The keys under `[users]`. Requires: `config` outlives the schema.
void add_user_settings(Schema& schema, Config& config);

/// Fails unless the host is served.
Result<void> check_host(const Config& config, const std::string& host);

}  // namespace koine
