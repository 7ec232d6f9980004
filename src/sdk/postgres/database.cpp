#include "sdk/postgres/open.h"
#include "sdk/postgres/session.h"
#include "sdk/postgres/statements.h"

namespace koine::sdk {
namespace {

class PostgresDatabase final : public Database {
 public:
  /// With no URL it cannot reconnect.
  PostgresDatabase(PostgresSession session, std::string url)
      : session_(std::move(session)), url_(std::move(url)) {}

  Result<SqlRows> run(const char* statement, SqlParameters parameters) override {
    const bool was_connected = session_.has_value();
    Outcome<SqlRows> rows = attempt(statement, parameters);
    // A connection that has died while idle says nothing of the server.
    if (was_connected && !session_) rows = attempt(statement, parameters);
    if (!rows) return Failure{rows.error().message};
    return std::move(*rows);
  }

  Result<IdempotencyStatements> prepare_idempotency() override {
    KOINE_TRY(run(postgres_idempotency_table, {}));
    return postgres_idempotency_statements;
  }

  Result<OutboxStatements> prepare_outbox() override {
    KOINE_TRY(run(postgres_outbox_table, {}));
    return postgres_outbox_statements;
  }

  Result<bool> try_lock_outbox() override {
    const Result<SqlRows> rows = run(postgres_lock_outbox, {});
    KOINE_TRY(rows);
    return rows->at(0).at(0) == "t";
  }

  void unlock_outbox() override {
    // The end of a session frees its lock too.
    if (session_ && !attempt(postgres_unlock_outbox, {})) drop_own_session();
  }

 private:
  Outcome<SqlRows> attempt(const char* statement, SqlParameters parameters) {
    if (!session_) {
      Outcome<PostgresSession> opened = PostgresSession::connect(url_);
      KOINE_TRY(opened);
      session_ = std::move(*opened);
    }
    Outcome<SqlRows> rows = session_->run(statement, parameters);
    if (!rows && rows.error().kind == Fault::Kind::Lost) drop_own_session();
    return rows;
  }

  void drop_own_session() {
    if (!url_.empty()) session_.reset();
  }

  std::optional<PostgresSession> session_;
  std::string url_;
};

}  // namespace

Result<std::unique_ptr<Database>> open_postgres(const std::string& url) {
  Outcome<PostgresSession> session = PostgresSession::connect(url);
  if (!session) return Failure{session.error().message};
  return std::make_unique<PostgresDatabase>(std::move(*session), url);
}

std::unique_ptr<Database> borrow_postgres(pg_conn* connection) {
  return std::make_unique<PostgresDatabase>(PostgresSession::borrow(connection), "");
}

}  // namespace koine::sdk
