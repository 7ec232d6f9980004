#pragma once

#include <memory>

#include "sdk/sql/database.h"

struct pg_conn;

namespace koine::sdk {

/// `url` is libpq's. A statement that finds the connection lost is run once more on a new one.
Result<std::unique_ptr<Database>> open_postgres(const std::string& url);

/// The connection stays the caller's. It is never renewed, which would end their transaction.
[[nodiscard]] std::unique_ptr<Database> borrow_postgres(pg_conn* connection);

}  // namespace koine::sdk
