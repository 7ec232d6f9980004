#pragma once

#include <memory>

#include "sdk/sql/database.h"

struct sqlite3;

namespace koine::sdk {

enum class IfMissing : bool { Fail, Create };

Result<std::unique_ptr<Database>> open_sqlite(const std::string& path, IfMissing if_missing);

/// The connection stays the caller's, and none of its settings is changed.
[[nodiscard]] std::unique_ptr<Database> borrow_sqlite(sqlite3* connection);

}  // namespace koine::sdk
