#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace koine::sdk {

/// Every value is text, and a null is empty.
using SqlRows = std::vector<std::vector<std::string>>;
using SqlParameters = std::initializer_list<std::string_view>;

struct IdempotencyStatements {
  /// Takes the id, and gives a row if it is there and has not expired.
  const char* seen;
  /// Takes the id, and the milliseconds to keep it or 0. Leaves a live row as it is.
  const char* remember;
  const char* forget;
  /// Takes how many expired rows to remove at most.
  const char* purge;
};

struct OutboxStatements {
  /// Takes the body and the queue.
  const char* save;
  /// Takes a limit, and gives id, queue, body and attempts.
  const char* fetch_unpublished;
  /// Takes the ids as a JSON array.
  const char* mark_published;
  /// Takes the id and the error.
  const char* mark_failed;
};

/// One connection, and its dialect of what the stores say. One thread at a time calls it.
class Database {
 public:
  virtual ~Database() = default;

  /// One statement, whose parameters are `$1`, `$2` and so on. A failure holds no password.
  virtual Result<SqlRows> run(const char* statement, SqlParameters parameters) = 0;

  // These create their table if it is missing.
  virtual Result<IdempotencyStatements> prepare_idempotency() = 0;
  virtual Result<OutboxStatements> prepare_outbox() = 0;

  /// The lock that relays take turns by. It ends with the process that holds it.
  virtual Result<bool> try_lock_outbox() = 0;
  virtual void unlock_outbox() = 0;
};

}  // namespace koine::sdk
