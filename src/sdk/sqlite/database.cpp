#include <fcntl.h>
#include <fmt/core.h>
#include <sqlite3.h>
#include <sys/file.h>
#include <unistd.h>

#include <system_error>
#include <utility>

#include "base/text.h"
#include "sdk/sqlite/open.h"
#include "sdk/sqlite/statements.h"

namespace koine::sdk {
namespace {

constexpr int sqlite_busy_timeout_ms = 30'000;

using SqliteConnection = std::unique_ptr<sqlite3, int (*)(sqlite3*)>;

class SqliteDatabase final : public Database {
 public:
  explicit SqliteDatabase(SqliteConnection connection) : connection_(std::move(connection)) {}
  ~SqliteDatabase() override { unlock_outbox(); }

  // No statement is kept, because one would stop the caller from closing a connection of theirs.
  Result<SqlRows> run(const char* statement, SqlParameters parameters) override {
    sqlite3_stmt* prepared = nullptr;
    if (sqlite3_prepare_v2(connection_.get(), statement, -1, &prepared, nullptr) != SQLITE_OK)
      return failure();
    const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> owner(prepared, sqlite3_finalize);
    for (int number = 1; const std::string_view text : parameters) {
      const int index =
          sqlite3_bind_parameter_index(prepared, fmt::format("${}", number++).c_str());
      if (sqlite3_bind_text64(prepared, index, text.empty() ? "" : text.data(), text.size(),
                              SQLITE_STATIC, SQLITE_UTF8) != SQLITE_OK)
        return failure();
    }
    SqlRows rows;
    int status = SQLITE_OK;
    while ((status = sqlite3_step(prepared)) == SQLITE_ROW) rows.push_back(read_row(prepared));
    if (status != SQLITE_DONE) return failure();
    return rows;
  }

  Result<IdempotencyStatements> prepare_idempotency() override {
    KOINE_TRY(run_script(sqlite_idempotency_table));
    return sqlite_idempotency_statements;
  }

  Result<OutboxStatements> prepare_outbox() override {
    KOINE_TRY(run_script(sqlite_outbox_table));
    return sqlite_outbox_statements;
  }

  // On a file of its own: a write lock would hold up the application for as long as the broker
  // takes, and closing any descriptor of the database would drop SQLite's locks.
  Result<bool> try_lock_outbox() override {
    if (file().empty()) return true;
    const std::string path = fmt::format("{}-relay", file());
    const int descriptor = ::open(path.c_str(), O_RDONLY | O_CREAT | O_CLOEXEC, 0644);
    if (descriptor >= 0 && flock(descriptor, LOCK_EX | LOCK_NB) == 0) {
      lock_descriptor_ = descriptor;
      return true;
    }
    const int error = errno;
    if (descriptor >= 0) close(descriptor);
    if (error == EWOULDBLOCK) return false;
    return Failure{fmt::format("cannot lock {}: {}", path, std::generic_category().message(error))};
  }

  void unlock_outbox() override {
    if (lock_descriptor_ < 0) return;
    // A forked child may hold the descriptor too, so closing it is not enough.
    flock(lock_descriptor_, LOCK_UN);
    close(std::exchange(lock_descriptor_, -1));
  }

 private:
  static std::vector<std::string> read_row(sqlite3_stmt* prepared) {
    std::vector<std::string> row(sqlite3_column_count(prepared));
    for (int column = 0; column < std::ssize(row); ++column) {
      if (const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(prepared, column)))
        row[column].assign(text, sqlite3_column_bytes(prepared, column));
    }
    return row;
  }

  Result<void> run_script(const char* script) {
    if (sqlite3_exec(connection_.get(), script, nullptr, nullptr, nullptr) != SQLITE_OK)
      return failure();
    return {};
  }

  /// Empty for a database in memory.
  [[nodiscard]] std::string_view file() const {
    const char* const name = sqlite3_db_filename(connection_.get(), "main");
    return name != nullptr ? name : "";
  }

  [[nodiscard]] Failure failure() const {
    return {fmt::format("SQLite, {}: {}", file().empty() ? "in memory" : file(),
                        sqlite3_errmsg(connection_.get()))};
  }

  SqliteConnection connection_;
  int lock_descriptor_ = -1;
};

}  // namespace

Result<std::unique_ptr<Database>> open_sqlite(const std::string& path, IfMissing if_missing) {
  if (path.empty()) return Failure{"sqlite:// needs a file, as in sqlite:///var/lib/app.db"};
  const int flags =
      SQLITE_OPEN_READWRITE | (if_missing == IfMissing::Create ? SQLITE_OPEN_CREATE : 0);
  sqlite3* opened = nullptr;
  const int status = sqlite3_open_v2(path.c_str(), &opened, flags, nullptr);
  SqliteConnection connection(opened, sqlite3_close);
  if (status != SQLITE_OK)
    return Failure{fmt::format("SQLite, {}: {}", printable(path), sqlite3_errstr(status))};
  sqlite3_busy_timeout(opened, sqlite_busy_timeout_ms);
  return std::make_unique<SqliteDatabase>(std::move(connection));
}

std::unique_ptr<Database> borrow_sqlite(sqlite3* connection) {
  return std::make_unique<SqliteDatabase>(
      SqliteConnection(connection, [](sqlite3*) { return SQLITE_OK; }));
}

}  // namespace koine::sdk
