#pragma once

#include <memory>

#include "base/time.h"
#include "sdk/sql/database.h"

namespace koine::sdk {

class IdempotencyStore;
class OutboxStore;

// These throw `Error` if the table is missing and cannot be made.

[[nodiscard]] std::shared_ptr<IdempotencyStore> sql_idempotency_store(
    std::unique_ptr<Database> database, Millis keep_for);

[[nodiscard]] std::shared_ptr<OutboxStore> sql_outbox_store(std::unique_ptr<Database> database);

}  // namespace koine::sdk
