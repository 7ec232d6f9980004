#pragma once

// The whole SDK, with its names in `koine::`.

#include "koine/cipher.h"
#include "koine/envelope.h"
#include "koine/error.h"
#include "koine/idempotency.h"
#include "koine/job.h"
#include "koine/json.h"
#include "koine/log.h"
#include "koine/outbox.h"
#include "koine/producer.h"
#include "koine/redrive.h"
#include "koine/reinjector.h"
#include "koine/schemas.h"
#include "koine/tracing.h"
#include "koine/worker.h"

namespace koine {
using namespace sdk;
}  // namespace koine
