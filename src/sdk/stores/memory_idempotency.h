#pragma once

#include "koine/idempotency.h"
#include "sdk/transport/url.h"

namespace koine::sdk {

/// A new and empty store. Beyond the URL's `max_ids` it forgets the oldest.
Outcome<std::shared_ptr<IdempotencyStore>> open_memory_idempotency_store(const Url& url,
                                                                         Millis keep_for);

}  // namespace koine::sdk
