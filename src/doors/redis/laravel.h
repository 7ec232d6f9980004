#pragma once

#include "core/list_types.h"

namespace koine::redis {

/// A Laravel worker blocks on `queues:<name>:notify`, which holds a `1` for each job that is in
/// `queues:<name>`. Laravel keeps the two in step itself, and by this rule other doors do too.
[[nodiscard]] TokenRule laravel_tokens();

}  // namespace koine::redis
