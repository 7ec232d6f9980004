#include "journal/postgres/upkeep.h"

#include <fmt/core.h>

#include <array>

#include "base/packing/crc32c.h"

namespace koine::postgres {

namespace {

/// Appends wait behind a statement that waits for a lock, so it gives up soon and tries again.
Result<void> run_without_blocking(Session& session, const std::string& sql) {
  constexpr int try_count = 3;
  const std::array statements{Statement{"SELECT set_config('lock_timeout', '100', true)"},
                              Statement{sql}};
  for (int count = 1;; ++count) {
    const Result<std::vector<Rows>> results = session.run(statements);
    if (results) return {};
    if (count == try_count || !session.was_locked_out()) return results.error();
  }
}

}  // namespace

Result<void> create_segments(Session& session, const JournalRow& journal, SegmentId first,
                             SegmentId end) {
  for (SegmentId segment = first; segment < end; ++segment) {
    // No row of it ever changes, and it goes as a whole. Attaching it, unlike creating it as a
    // partition, holds up no append and waits for no reader, such as pg_dump.
    KOINE_TRY(session.run(
        {fmt::format(R"(DO $$ BEGIN
      SET LOCAL lock_timeout = 2000;
      LOCK TABLE ONLY {1} IN SHARE UPDATE EXCLUSIVE MODE;
      IF to_regclass('{0}') IS NOT NULL THEN RETURN; END IF;
      CREATE TABLE {0} (LIKE {1} INCLUDING STORAGE) WITH (autovacuum_enabled = false);
      ALTER TABLE {1} ATTACH PARTITION {0} FOR VALUES FROM ({2}) TO ({3});
    END $$)",
                     segment_prefix(journal.id) + std::to_string(segment), log_table(journal.id),
                     segment * journal.segment_size, (segment + 1) * journal.segment_size)}));
  }
  return {};
}

Result<void> drop_segment(Session& session, JournalId journal, SegmentId segment) {
  return run_without_blocking(
      session, fmt::format("DROP TABLE IF EXISTS {}{}", segment_prefix(journal), segment));
}

Result<void> drop_orphans(Session& session) {
  const Result<Rows> orphans = session.run({R"(
    SELECT relname::text FROM pg_class
    WHERE relkind IN ('r', 'p') AND relname ~ '^koine_(log|(segment|checkpoint)_[0-9]+)_[0-9]+$'
      AND relnamespace = (SELECT relnamespace FROM pg_class WHERE oid = 'koine_journals'::regclass)
      AND split_part(relname, '_', 3) NOT IN (SELECT id::text FROM koine_journals)
    ORDER BY relkind DESC)"});
  KOINE_TRY(orphans);
  // One at a time, as a transaction may hold only so many locks.
  for (int row = 0; row < orphans->size(); ++row) {
    KOINE_TRY(run_without_blocking(session,
                                   fmt::format("DROP TABLE IF EXISTS {}", orphans->bytes(row, 0))));
  }
  return {};
}

Result<void> write_checkpoint(Session& session, JournalId journal, Epoch epoch,
                              std::uint64_t number, Position at, const CheckpointPieces& pieces) {
  constexpr std::size_t row_size = 4 * mebibyte;
  const std::string prefix = checkpoint_prefix(journal);
  std::vector<Statement> statements{
      {fmt::format("CREATE TABLE {}{} (number bigint PRIMARY KEY, bytes bytea NOT NULL) WITH "
                   "(autovacuum_enabled = false)",
                   prefix, number)},
      {fmt::format("ALTER TABLE {}{} ALTER bytes SET STORAGE EXTERNAL", prefix, number)}};
  Buffer row;
  std::uint32_t crc = 0;
  for (std::size_t index = 0; index <= pieces.size(); ++index) {
    if (index < pieces.size()) row.append(*pieces[index]);
    if (index < pieces.size() && row.size() < row_size) continue;
    crc = crc32c(row.view(), crc);
    statements.push_back(
        {fmt::format("INSERT INTO {}{} VALUES ($1::bigint, $2::bytea)", prefix, number),
         {index, Bytes{row.view()}}});
    KOINE_TRY(session.run(statements));
    statements.clear();
    row.clear();
  }

  // The log is kept from the checkpoint before, so that a standby which is a little behind can go
  // on.
  const Result<Rows> published = session.run({R"(
    UPDATE koine_journals SET replay_floor = checkpoint_at, checkpoint = $3::bigint,
                              checkpoint_at = $4::bigint, checkpoint_crc = $5::bigint
    WHERE id = $1::bigint AND epoch = $2::bigint AND checkpoint < $3 RETURNING id)",
                                              {journal, epoch, number, at, crc}});
  KOINE_TRY(published);
  if (published->size() == 0)
    return Failure{"no checkpoint was stored, because another broker owns the journal"};

  // What cannot be dropped now goes after the next.
  const Result<std::set<std::uint64_t>> tables = numbered_tables(session, prefix);
  for (const std::uint64_t older : tables ? *tables : std::set<std::uint64_t>()) {
    if (older < number)
      std::ignore =
          run_without_blocking(session, fmt::format("DROP TABLE IF EXISTS {}{}", prefix, older));
  }
  return {};
}

}  // namespace koine::postgres
