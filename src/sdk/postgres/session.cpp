#include "sdk/postgres/session.h"

#include <poll.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "envelope/codec.h"
#include "sdk/transport/ambient.h"

namespace koine::sdk {
namespace {

using ConnectionOptions = std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)>;

/// libpq's own complaints quote the URL, or take a piece of the password for the host or the port.
bool is_well_formed(const std::string& url) {
  const std::size_t at = url.find('@');
  const bool is_login_whole =
      at == std::string::npos || (at == url.rfind('@') && at < url.find('/', url.find("://") + 3));
  return is_login_whole && ConnectionOptions(PQconninfoParse(url.c_str(), nullptr), PQconninfoFree);
}

std::optional<Millis> timeout_of(PGconn* connection) {
  constexpr int seconds_max = 24 * 3600;
  const ConnectionOptions options(PQconninfo(connection), PQconninfoFree);
  for (const auto* option = options.get(); option && option->keyword; ++option) {
    if (option->keyword != std::string_view("connect_timeout") || !option->val) continue;
    const int seconds = parse_integer<int>(option->val).value_or(0);
    if (seconds > 0) return std::chrono::seconds(std::min(seconds, seconds_max));
  }
  return std::nullopt;
}

SqlRows rows_of(const PGresult* answer) {
  SqlRows rows(PQntuples(answer));
  for (int row = 0; row < std::ssize(rows); ++row) {
    for (int column = 0; column < PQnfields(answer); ++column)
      rows[row].emplace_back(PQgetvalue(answer, row, column), PQgetlength(answer, row, column));
  }
  return rows;
}

}  // namespace

Outcome<PostgresSession> PostgresSession::connect(const std::string& url) {
  if (!is_well_formed(url)) {
    return refused(
        "the PostgreSQL URL is malformed or has an unknown option; in a password or an option, "
        "write @ as %40, / as %2F and % as %25");
  }
  // The URL overrides what comes before it.
  const std::array<const char*, 4> keywords{"connect_timeout", "dbname", "client_encoding"};
  const std::array<const char*, 4> values{"30", url.c_str(), "UTF8"};
  PostgresSession session(Handle(PQconnectdbParams(keywords.data(), values.data(), 1), PQfinish));
  PGconn* const connection = session.connection_.get();
  if (PQstatus(connection) != CONNECTION_OK) return session.fault_of(nullptr);
  PQsetNoticeProcessor(connection, [](void*, const char*) {}, nullptr);
  session.timeout_ = timeout_of(connection);
  return session;
}

PostgresSession PostgresSession::borrow(PGconn* connection) {
  return PostgresSession(Handle(connection, [](PGconn*) {}));
}

Outcome<SqlRows> PostgresSession::run(const char* statement, SqlParameters parameters) {
  if (PQstatus(connection_.get()) != CONNECTION_OK) return fault_of(nullptr);
  // In any other the server would take a job's UTF-8 for different characters.
  const std::string_view encoding = pg_encoding_to_char(PQclientEncoding(connection_.get()));
  if (encoding != "UTF8" && encoding != "SQL_ASCII")
    return refused("PostgreSQL: the connection's client_encoding must be UTF8, not {}", encoding);
  const std::vector<std::string> texts(parameters.begin(), parameters.end());
  std::vector<const char*> values;
  for (const std::string& text : texts) {
    if (text.find('\0') != std::string::npos) return refused("PostgreSQL: text cannot hold a NUL");
    values.push_back(text.c_str());
  }
  const Outcome<Answer> answer = execute(statement, values);
  KOINE_TRY(answer);
  const ExecStatusType status = PQresultStatus(answer->get());
  if (status != PGRES_COMMAND_OK && status != PGRES_TUPLES_OK) return fault_of(answer->get());
  return rows_of(answer->get());
}

Outcome<PostgresSession::Answer> PostgresSession::execute(const char* statement,
                                                          const std::vector<const char*>& values) {
  PGconn* const connection = connection_.get();
  if (PQsendQueryParams(connection, statement, static_cast<int>(values.size()), nullptr,
                        values.data(), nullptr, nullptr, 0) == 0)
    return fault_of(nullptr);
  const Instant deadline = instant_now() + timeout_.value_or(Millis::zero());
  for (Answer last(nullptr, PQclear);;) {
    if (timeout_) KOINE_TRY(wait_for_answer(deadline));
    PGresult* const next = PQgetResult(connection);
    if (next == nullptr) return last;
    last.reset(next);
  }
}

Outcome<void> PostgresSession::wait_for_answer(Instant deadline) {
  while (PQisBusy(connection_.get()) != 0) {
    pollfd socket{.fd = PQsocket(connection_.get()), .events = POLLIN};
    if (poll(&socket, 1, static_cast<int>(time_until(deadline).count())) == 0)
      return lost("PostgreSQL did not answer within {} ms", timeout_->count());
    if (PQconsumeInput(connection_.get()) == 0) return fault_of(nullptr);
  }
  return {};
}

Fault PostgresSession::fault_of(const PGresult* answer) const {
  // Only the first line, because the detail quotes the row.
  const char* const primary = PQresultErrorField(answer, PG_DIAG_MESSAGE_PRIMARY);
  std::string_view text = primary != nullptr ? primary : PQerrorMessage(connection_.get());
  text = envelope::trimmed(text.substr(0, text.find('\n')));
  const bool is_lost = PQstatus(connection_.get()) != CONNECTION_OK;
  return {is_lost ? Fault::Kind::Lost : Fault::Kind::Refused, fmt::format("PostgreSQL: {}", text)};
}

}  // namespace koine::sdk
