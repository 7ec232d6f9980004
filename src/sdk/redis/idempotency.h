#pragma once

#include "koine/idempotency.h"
#include "sdk/transport/url.h"

namespace koine::sdk {

/// Keeps each id as the key `bq:idemp:<id>`, as BabelQueue's Go SDK does, for `keep_for` or, if
/// that is zero, for good. Connects at once. Throws `Error`.
[[nodiscard]] std::shared_ptr<IdempotencyStore> open_redis_idempotency_store(const Url& url,
                                                                             Millis keep_for);

}  // namespace koine::sdk
