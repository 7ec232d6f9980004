#pragma once

#include <libpq-fe.h>

#include <memory>
#include <optional>

#include "base/time.h"
#include "sdk/sql/database.h"
#include "sdk/transport/fault.h"

namespace koine::sdk {

/// One libpq connection. After a fault that is `Lost`, it is of no further use.
class PostgresSession {
 public:
  /// The URL's `connect_timeout` is also how long each answer may take.
  static Outcome<PostgresSession> connect(const std::string& url);
  /// It waits for an answer for as long as the caller's own statements would.
  static PostgresSession borrow(PGconn* connection);

  Outcome<SqlRows> run(const char* statement, SqlParameters parameters);

 private:
  using Handle = std::unique_ptr<PGconn, void (*)(PGconn*)>;
  using Answer = std::unique_ptr<PGresult, void (*)(PGresult*)>;

  explicit PostgresSession(Handle connection) : connection_(std::move(connection)) {}

  Outcome<Answer> execute(const char* statement, const std::vector<const char*>& values);
  Outcome<void> wait_for_answer(Instant deadline);
  [[nodiscard]] Fault fault_of(const PGresult* answer) const;

  Handle connection_;
  std::optional<Millis> timeout_;
};

}  // namespace koine::sdk
