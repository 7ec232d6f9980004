#include "journal/postgres/session.h"

#include <fmt/core.h>
#include <libpq-fe.h>
#include <poll.h>

#include <algorithm>
#include <array>

namespace koine::postgres {

namespace {

/// How soon an interruption is noticed.
constexpr int poll_ms = 20;

std::string field_of(const PGresult* result, int code) {
  const char* field = PQresultErrorField(result, code);
  return field != nullptr ? field : "";
}

void note_warning(void* first, const PGresult* notice) {
  auto& warning = *static_cast<std::string*>(first);
  if (warning.empty() && field_of(notice, PG_DIAG_SEVERITY_NONLOCALIZED) == "WARNING")
    warning = "warning: " + field_of(notice, PG_DIAG_MESSAGE_PRIMARY);
}

/// A password with a bare @ or / spills into these, and libpq's messages repeat them.
bool may_hold_password(const PQconninfoOption& option) {
  const std::string_view key = option.keyword;
  const std::string_view value = option.val != nullptr ? option.val : "";
  if (key == "port") return value.find_first_not_of("0123456789,") != std::string_view::npos;
  if (key == "host") return !value.starts_with('/') && value.find('@') != std::string_view::npos;
  return key == "dbname" && value.find('@') != std::string_view::npos;
}

}  // namespace

Rows::Rows(PGresult* result) : result_(result, PQclear) {}

int Rows::size() const { return PQntuples(result_.get()); }

ByteView Rows::bytes(int row, int column) const {
  return {PQgetvalue(result_.get(), row, column),
          static_cast<std::size_t>(PQgetlength(result_.get(), row, column))};
}

std::uint64_t Rows::number(int row, int column) const {
  const ByteView value = bytes(row, column);
  return value.size() == sizeof(std::uint64_t) ? load_big_endian<std::uint64_t>(value.data()) : 0;
}

Session::Session(Address address, Duration patience)
    : address_(std::move(address)), patience_(patience), connection_(nullptr, PQfinish) {}

Session::~Session() = default;

Result<Rows> Session::run(const Statement& statement) {
  Result<std::vector<Rows>> results = run({&statement, 1});
  KOINE_TRY(results);
  return std::move(results->front());
}

Result<std::vector<Rows>> Session::run(std::span<const Statement> statements) {
  interruptions_before_ = interruptions_;
  was_locked_out_ = was_rolled_back_ = false;
  // An idle connection has nothing to read, unless the database has ended it.
  pollfd idle{.fd = connection_ ? PQsocket(connection_.get()) : -1, .events = POLLIN};
  const Result<void> connected = connection_ && poll(&idle, 1, 0) == 0 ? Result<void>() : connect();
  Result<std::vector<Rows>> results = connected ? exchange(statements) : connected.error();
  if (!results) connection_.reset();
  return results;
}

Result<void> Session::connect() {
  KOINE_TRY(check_url(address_.url));
  // The URL overrides those before it.
  const std::array<const char*, 6> keys{"connect_timeout",  "target_session_attrs",
                                        "client_encoding",  "dbname",
                                        "application_name", nullptr};
  const std::array<const char*, 6> values{
      "2", "read-write", "UTF8", address_.url.c_str(), address_.application.c_str(), nullptr};
  prepared_.clear();
  connection_.reset(PQconnectdbParams(keys.data(), values.data(), 1));
  PGconn* connection = connection_.get();
  if (PQstatus(connection) != CONNECTION_OK || PQsetnonblocking(connection, 1) != 0 ||
      PQenterPipelineMode(connection) != 1) {
    return failure(PQerrorMessage(connection));
  }
  PQsetNoticeReceiver(connection, note_warning, &warning_);
  return check_settings();
}

Result<void> Session::check_settings_again() {
  interruptions_before_ = interruptions_;
  const Result<void> checked = connection_ ? check_settings() : Result<void>();
  if (!checked) connection_.reset();
  return checked;
}

Result<void> Session::check_settings() {
  // Setting `synchronous_commit` to what it is keeps a reload from changing it under this session.
  const Statement settings{R"(
    SELECT set_config('synchronous_commit', current_setting('synchronous_commit'), false),
           current_setting('fsync'), current_setting('synchronous_standby_names'),
           set_config('client_min_messages', 'warning', false),
           set_config('default_transaction_isolation', 'read committed', false),
           set_config('statement_timeout', '0', false), set_config('lock_timeout', '0', false),
           set_config('enable_seqscan', 'off', false), set_config('jit', 'off', false),
           set_config('plan_cache_mode', 'force_generic_plan', false))"};
  const Result<std::vector<Rows>> results = exchange({&settings, 1});
  KOINE_TRY(results);
  const Rows& found = results->front();
  const ByteView commit = found.bytes(0, 0);
  has_standby_ = !found.bytes(0, 2).empty() && commit != "local";
  if (commit != "off" && found.bytes(0, 1) != "off") return {};
  return Failure{fmt::format(
      "PostgreSQL has {} = off, so it could lose what Koine has confirmed; set it to on",
      commit == "off" ? "synchronous_commit" : "fsync")};
}

Result<std::vector<Rows>> Session::exchange(std::span<const Statement> statements) {
  warning_.clear();
  std::vector<bool> is_wanted;
  for (const Statement& statement : statements) {
    const Result<int> others = send(statement);
    KOINE_TRY(others);
    is_wanted.insert(is_wanted.end(), *others, false);
    is_wanted.push_back(true);
  }
  if (PQpipelineSync(connection_.get()) != 1) return failure(PQerrorMessage(connection_.get()));

  // A statement's result comes before the commit, so only the sync's says that it holds.
  std::vector<Rows> results;
  for (std::size_t count = 0;;) {
    const Result<PGresult*> next = receive();
    KOINE_TRY(next);
    if (*next == nullptr) continue;
    Rows rows(*next);
    const ExecStatusType status = PQresultStatus(*next);
    if (status == PGRES_PIPELINE_SYNC && count == is_wanted.size()) break;
    if ((status != PGRES_TUPLES_OK && status != PGRES_COMMAND_OK) || count == is_wanted.size()) {
      was_locked_out_ = field_of(*next, PG_DIAG_SQLSTATE) == "55P03";
      was_rolled_back_ = field_of(*next, PG_DIAG_SEVERITY_NONLOCALIZED) == "ERROR";
      return failure(was_rolled_back_ ? field_of(*next, PG_DIAG_MESSAGE_PRIMARY).c_str()
                                      : PQresultErrorMessage(*next));
    }
    if (is_wanted[count++]) results.push_back(std::move(rows));
  }
  // A wait for the standby that is cancelled ends as a success, with only a warning.
  if (!warning_.empty()) return failure(warning_.c_str());
  return results;
}

Result<int> Session::send(const Statement& statement) {
  std::vector<const char*> values;
  std::vector<int> sizes;
  std::vector<int> formats;
  for (const Parameter& parameter : statement.parameters) {
    values.push_back(parameter.bytes.empty() ? parameter.text.c_str() : parameter.bytes.data());
    sizes.push_back(static_cast<int>(parameter.bytes.size()));
    formats.push_back(parameter.is_binary ? 1 : 0);
  }
  PGconn* connection = connection_.get();
  const auto count = static_cast<int>(values.size());
  if (!statement.is_frequent) {
    if (PQsendQueryParams(connection, statement.sql.c_str(), count, nullptr, values.data(),
                          sizes.data(), formats.data(), 1) == 1)
      return 0;
    return failure(PQerrorMessage(connection));
  }

  const auto known = std::ranges::find(prepared_, statement.sql);
  const bool is_new = known == prepared_.end();
  const std::string name = fmt::format("koine_{}", known - prepared_.begin());
  if (is_new) prepared_.push_back(statement.sql);
  if ((is_new &&
       PQsendPrepare(connection, name.c_str(), statement.sql.c_str(), count, nullptr) != 1) ||
      PQsendQueryPrepared(connection, name.c_str(), count, values.data(), sizes.data(),
                          formats.data(), 1) != 1) {
    return failure(PQerrorMessage(connection));
  }
  return is_new ? 1 : 0;
}

Result<PGresult*> Session::receive() {
  PGconn* connection = connection_.get();
  for (Duration silence{};;) {
    const int unsent = PQflush(connection);
    if (unsent < 0 || PQstatus(connection) != CONNECTION_OK)
      return failure(PQerrorMessage(connection));
    if (PQisBusy(connection) == 0) return PQgetResult(connection);
    if (interruptions_ != interruptions_before_) return failure("the call was given up");
    if (silence >= patience_)
      return failure("it does not answer, or waits for a standby that does not");
    pollfd socket{.fd = PQsocket(connection),
                  .events = static_cast<short>(unsent > 0 ? POLLIN | POLLOUT : POLLIN)};
    silence = poll(&socket, 1, poll_ms) > 0 ? Duration() : silence + Millis(poll_ms);
    if (PQconsumeInput(connection) != 1) return failure(PQerrorMessage(connection));
  }
}

Failure Session::failure(const char* message) const {
  const std::string_view text = message;
  return {fmt::format("PostgreSQL: {}", text.empty() && !warning_.empty()
                                            ? warning_
                                            : text.substr(0, text.find('\n')))};
}

Result<void> check_url(const std::string& url) {
  PQconninfoOption* options = PQconninfoParse(url.c_str(), nullptr);
  bool is_sound = options != nullptr;
  for (const auto* option = options; is_sound && option->keyword != nullptr; ++option)
    is_sound = !may_hold_password(*option);
  PQconninfoFree(options);
  if (is_sound && (url.starts_with("postgresql://") || url.starts_with("postgres://"))) return {};
  return Failure{
      "the journal's URL must be one that libpq reads, such as postgresql://USER@HOST/DATABASE; "
      "write an @, a / or a % in its password as %40, %2F or %25"};
}

}  // namespace koine::postgres
