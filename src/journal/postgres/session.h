#pragma once

#include <atomic>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/bytes.h"
#include "base/result.h"
#include "base/time.h"

// libpq's, declared here to keep its header in one file.
struct pg_conn;    // NOLINT(readability-identifier-naming)
struct pg_result;  // NOLINT(readability-identifier-naming)

namespace koine::postgres {

/// Sent as they are. Any other parameter is sent as text.
struct Bytes {
  ByteView view;
};

struct Parameter {
  Parameter(Bytes given) : bytes(given.view), is_binary(true) {}
  Parameter(std::string given) : text(std::move(given)) {}
  template <std::integral T>
  Parameter(T number) : text(std::to_string(number)) {}

  std::string text;
  ByteView bytes;
  bool is_binary = false;
};

struct Statement {
  /// Casts each parameter, and gives only `bigint`, `boolean`, `text` and `bytea`.
  std::string sql;
  std::vector<Parameter> parameters;
  /// It is prepared once for each connection.
  bool is_frequent = false;
};

/// What one statement gave. A null reads as 0, false or empty.
class Rows {
 public:
  explicit Rows(pg_result* result);

  [[nodiscard]] int size() const;
  [[nodiscard]] ByteView bytes(int row, int column) const;
  [[nodiscard]] std::uint64_t number(int row, int column) const;
  [[nodiscard]] bool flag(int row, int column) const { return bytes(row, column) == "\1"; }

 private:
  std::unique_ptr<pg_result, void (*)(pg_result*)> result_;
};

struct Address {
  /// libpq's. It may hold a password, so no message repeats it.
  std::string url;
  /// What the database calls this process's sessions.
  std::string application = "koine";
};

/// One connection, which is made when it is needed and closed after any failure. Its calls block,
/// and one thread makes them at a time.
class Session {
 public:
  /// A call fails when the database has been silent for `patience`.
  Session(Address address, Duration patience);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  /// Sends the statements in one pipeline, as one transaction. Success means that it is committed
  /// as durably as the database is set to. After a failure it may or may not be.
  Result<std::vector<Rows>> run(std::span<const Statement> statements);
  Result<Rows> run(const Statement& statement);

  /// A reload may have changed what was checked when it connected.
  Result<void> check_settings_again();

  /// Whether it was for `lock_timeout`.
  [[nodiscard]] bool was_locked_out() const { return was_locked_out_; }
  /// Whether the database answered it with an error, so that nothing was committed.
  [[nodiscard]] bool was_rolled_back() const { return was_rolled_back_; }
  /// Whether commits waited for a standby when that was last checked.
  [[nodiscard]] bool has_standby() const { return has_standby_; }

  /// Any thread may call this. The call that is under way soon fails.
  void interrupt() { ++interruptions_; }
  /// The next call connects again.
  void close() { connection_.reset(); }

 private:
  Result<void> connect();
  Result<void> check_settings();
  Result<std::vector<Rows>> exchange(std::span<const Statement> statements);
  /// Gives the number of results that come before the statement's own.
  Result<int> send(const Statement& statement);
  /// Null between two statements.
  Result<pg_result*> receive();
  [[nodiscard]] Failure failure(const char* message) const;

  const Address address_;
  const Duration patience_;
  std::unique_ptr<pg_conn, void (*)(pg_conn*)> connection_;
  /// The texts of the statements, by their number.
  std::vector<std::string> prepared_;
  /// The first of the call in hand.
  std::string warning_;
  bool was_locked_out_ = false;
  bool was_rolled_back_ = false;
  bool has_standby_ = false;
  std::atomic<unsigned> interruptions_ = 0;
  unsigned interruptions_before_ = 0;
};

/// Fails, without repeating it, if libpq cannot read the URL.
Result<void> check_url(const std::string& url);

}  // namespace koine::postgres
