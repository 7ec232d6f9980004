#include "journal/postgres/replacement.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/hex.h"
#include "journal/postgres/upkeep.h"

namespace koine::postgres {

namespace {

constexpr std::string_view drafts_lock = "hashtext('koine drafts ' || current_schema())";

/// Ends its transaction unless `condition` holds.
Statement insist(std::string_view condition, std::string_view otherwise) {
  return {
      fmt::format("DO $$ BEGIN IF NOT ({}) THEN RAISE '{}'; END IF; END $$", condition, otherwise)};
}

Statement insist_on_no_broker() {
  return insist("NOT EXISTS (SELECT FROM koine_brokers WHERE lease_until >= clock_timestamp())",
                "a broker has started meanwhile, so nothing was imported");
}

/// The row stays as it is until the transaction ends.
std::string is_unchanged(const JournalRow& journal) {
  return fmt::format("EXISTS (SELECT FROM koine_journals WHERE id = {} AND epoch = {} FOR UPDATE)",
                     journal.id, journal.epoch);
}

}  // namespace

Result<void> begin_drafts(Session& session) {
  // The session of a process that was killed may take a moment to end.
  const auto locked =
      session.run(std::array{Statement{"SELECT set_config('lock_timeout', '1000', true)"},
                             Statement{fmt::format("SELECT pg_advisory_lock({})", drafts_lock)}});
  if (session.was_locked_out()) return Failure{"another import into this database is running"};
  KOINE_TRY(locked);
  std::ignore = sweep_journals(session);
  return {};
}

Result<Replacement> begin_replacement(Session& session, std::string_view host) {
  const auto taken = session.run(std::array{
      insist_on_no_broker(),
      Statement{"UPDATE koine_journals SET epoch = epoch + 1, owner = NULL WHERE host = $1::bytea "
                "RETURNING id, host, segment_size, epoch, head, owner",
                {Bytes{host}}}});
  KOINE_TRY(taken);
  const Result<JournalRow> draft = create_draft(session);
  KOINE_TRY(draft);
  Replacement replacement{.host = std::string(host), .draft = *draft};
  if (taken->back().size() > 0) replacement.present = read_journal_rows(taken->back()).front();
  return replacement;
}

Result<void> seal_draft(Session& session, const JournalRow& draft, Epoch epoch,
                        const CheckpointPieces& checkpoint) {
  KOINE_TRY(write_checkpoint(session, draft.id, draft.epoch, 1, draft.head, checkpoint));
  KOINE_TRY(session.run(
      {"UPDATE koine_journals SET epoch = $2::bigint, replay_floor = head WHERE id = $1::bigint",
       {draft.id, epoch}}));
  return {};
}

Result<void> replace_journals(Session& session, std::span<const Replacement> replacements) {
  std::vector<Statement> statements{take_turn(), insist_on_no_broker()};
  for (const auto& [host, present, draft] : replacements) {
    const std::string name = fmt::format("decode('{}', 'hex')", to_hex(host));
    statements.push_back(insist(
        present ? is_unchanged(*present)
                : fmt::format("NOT EXISTS (SELECT FROM koine_journals WHERE host = {})", name),
        "a broker has used the database meanwhile, so nothing was imported"));
    statements.push_back({fmt::format("DELETE FROM koine_journals WHERE host = {}", name)});
    statements.push_back({fmt::format(R"(DO $$ BEGIN
      UPDATE koine_journals SET host = {} WHERE id = {} AND replay_floor = head;
      IF NOT FOUND THEN RAISE 'part of the import has been lost, so nothing was imported'; END IF;
    END $$)",
                                      name, draft.id)});
  }
  const auto replaced = session.run(statements);
  if (replaced) return {};
  if (session.was_rolled_back()) return replaced.error();
  return Failure{
      replaced.error().message +
      "; the import took effect either wholly or not at all, and koine check shows which"};
}

Result<void> sweep_journals(Session& session) {
  KOINE_TRY(session.run({fmt::format(
      "DELETE FROM koine_journals WHERE host IS NULL AND pg_try_advisory_xact_lock({})",
      drafts_lock)}));
  return drop_orphans(session);
}

}  // namespace koine::postgres
