#pragma once

#include "server/config.h"
#include "server/schema.h"

namespace koine {

/// The keys under `[policies]`. Requires: `config` outlives the schema.
void add_policy_settings(Schema& schema, Config& config);

}  // namespace koine
