#include "journal/postgres/tables.h"

#include <fmt/core.h>

#include <array>

#include "journal/postgres/upkeep.h"

namespace koine::postgres {

namespace {

constexpr std::uint64_t format_version = 1;

// A row that changes all the time has a page to itself, where it is replaced with no vacuum.
constexpr const char* first_tables = R"(DO $$ BEGIN
  IF to_regclass('koine_format') IS NOT NULL THEN RETURN; END IF;
  CREATE TABLE koine_format (version bigint NOT NULL, secret text NOT NULL);
  INSERT INTO koine_format VALUES (1, gen_random_uuid()::text || gen_random_uuid()::text);
  CREATE TABLE koine_brokers (
    id text PRIMARY KEY, application text NOT NULL, name text NOT NULL, address text NOT NULL,
    lease_until timestamptz NOT NULL, is_taking boolean NOT NULL,
    catalog_head bigint NOT NULL DEFAULT 0
  ) WITH (fillfactor = 10);
  CREATE TABLE koine_journals (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, host bytea UNIQUE,
    segment_size bigint NOT NULL, epoch bigint NOT NULL DEFAULT 0, head bigint NOT NULL DEFAULT 1,
    owner text, checkpoint bigint NOT NULL DEFAULT 0, checkpoint_at bigint NOT NULL DEFAULT 0,
    checkpoint_crc bigint NOT NULL DEFAULT 0, replay_floor bigint NOT NULL DEFAULT 0
  ) WITH (fillfactor = 10);
END $$)";

// A row of the log fits a page, so nothing is compressed or stored apart.
constexpr const char* new_journal = R"(DO $$ DECLARE
  made bigint;
  wanted bytea := nullif(current_setting('koine.host'), '')::bytea;
BEGIN
  IF EXISTS (SELECT FROM koine_journals WHERE host = wanted) THEN RETURN; END IF;
  INSERT INTO koine_journals (host, segment_size)
    VALUES (wanted, current_setting('koine.segment_size')::bigint) RETURNING id INTO made;
  EXECUTE format('CREATE TABLE koine_log_%s (at bigint NOT NULL, batch_at bigint NOT NULL, '
    'epoch bigint NOT NULL, records_from integer, is_last boolean NOT NULL, bytes bytea NOT NULL) '
    'PARTITION BY RANGE (at)', made);
  EXECUTE format('ALTER TABLE koine_log_%s ALTER bytes SET STORAGE PLAIN', made);
  EXECUTE format('CREATE INDEX ON koine_log_%s (at)', made);
END $$)";

/// A block takes no parameters, so it is given these as settings of its transaction.
Statement name_host(std::optional<std::string_view> host, std::size_t segment_size) {
  return {R"(
    SELECT set_config('koine.host', CASE WHEN $1::boolean THEN E'\\x' || encode($2::bytea, 'hex') ELSE '' END, true),
           set_config('koine.segment_size', $3::text, true))",
          {host ? 1 : 0, Bytes{host.value_or("")}, segment_size}};
}

/// Gives the secret.
Result<std::string> check_format(Session& session) {
  // By name, as a newer format may have any other columns.
  const Result<Rows> format =
      session.run({"SELECT version, to_jsonb(koine_format) ->> 'secret' FROM koine_format"});
  KOINE_TRY(format);
  if (format->size() != 1)
    return Failure{"the table koine_format is damaged: it must have one row"};
  if (format->number(0, 0) > format_version) {
    return Failure{fmt::format(
        "the database has format {}, from a newer release; this one reads up to format {}",
        format->number(0, 0), format_version)};
  }
  return std::string(format->bytes(0, 1));
}

}  // namespace

Statement take_turn() {
  return {"SELECT pg_advisory_xact_lock(hashtext('koine ' || current_schema()))::text"};
}

Result<std::string> prepare_tables(Session& session) {
  KOINE_TRY(session.run(std::array{take_turn(), Statement{first_tables}}));
  return check_format(session);
}

Result<bool> has_tables(Session& session) {
  const Result<Rows> found = session.run({"SELECT to_regclass('koine_format') IS NOT NULL"});
  KOINE_TRY(found);
  if (!found->flag(0, 0)) return false;
  KOINE_TRY(check_format(session));
  return true;
}

Result<void> create_journal(Session& session, std::string_view host, std::size_t segment_size) {
  KOINE_TRY(
      session.run(std::array{take_turn(), name_host(host, segment_size), Statement{new_journal}}));
  return {};
}

Result<JournalRow> create_draft(Session& session) {
  const auto results = session.run(
      std::array{take_turn(), name_host(std::nullopt, default_segment_size), Statement{new_journal},
                 Statement{"SELECT id, host, segment_size, epoch, head, owner FROM koine_journals "
                           "ORDER BY id DESC LIMIT 1"}});
  KOINE_TRY(results);
  return read_journal_rows(results->back()).front();
}

Result<void> delete_journal(Session& session, std::string_view host,
                            std::optional<std::pair<JournalId, Epoch>> warrant) {
  std::vector statements{take_turn()};
  if (warrant) {
    // The division fails the transaction if there is no such row.
    statements.push_back(
        {"SELECT 1 / count(*) FROM koine_journals WHERE id = $1::bigint AND epoch = $2::bigint",
         {warrant->first, warrant->second}});
  }
  statements.push_back({"DELETE FROM koine_journals WHERE host = $1::bytea", {Bytes{host}}});
  KOINE_TRY(session.run(statements));
  // The journal is gone already, and the next sweep takes the tables that this leaves.
  std::ignore = drop_orphans(session);
  return {};
}

Statement select_journals() {
  return {
      "SELECT id, host, segment_size, epoch, head, owner FROM koine_journals WHERE host IS NOT "
      "NULL ORDER BY host",
      {},
      true};
}

std::vector<JournalRow> read_journal_rows(const Rows& rows) {
  std::vector<JournalRow> journals;
  journals.reserve(rows.size());
  for (int row = 0; row < rows.size(); ++row) {
    journals.push_back({rows.number(row, 0), std::string(rows.bytes(row, 1)), rows.number(row, 2),
                        static_cast<Epoch>(rows.number(row, 3)), rows.number(row, 4),
                        std::string(rows.bytes(row, 5))});
  }
  return journals;
}

Result<std::vector<JournalRow>> list_journals(Session& session) {
  const Result<Rows> rows = session.run(select_journals());
  KOINE_TRY(rows);
  return read_journal_rows(*rows);
}

std::string log_table(JournalId journal) { return fmt::format("koine_log_{}", journal); }
std::string segment_prefix(JournalId journal) { return fmt::format("koine_segment_{}_", journal); }
std::string checkpoint_prefix(JournalId journal) {
  return fmt::format("koine_checkpoint_{}_", journal);
}

Result<std::set<std::uint64_t>> numbered_tables(Session& session, const std::string& prefix) {
  const Result<Rows> rows = session.run({R"(
    SELECT substr(relname, length($1::text) + 1)::bigint FROM pg_class
    WHERE relkind = 'r' AND relname ~ ('^' || $1::text || '[0-9]+$') AND pg_table_is_visible(oid))",
                                         {prefix}});
  KOINE_TRY(rows);
  std::set<std::uint64_t> numbers;
  for (int row = 0; row < rows->size(); ++row) numbers.insert(rows->number(row, 0));
  return numbers;
}

}  // namespace koine::postgres
