#pragma once

#include <optional>
#include <string>

#include "journal/journal.h"
#include "journal/postgres/session.h"

namespace koine::postgres {

// The tables that hold the journals. docs/cluster.md describes them.

using JournalId = std::uint64_t;

inline constexpr std::size_t default_segment_size = 16 * mebibyte;

/// Creates the tables in the session's first schema if they are missing, and fails if a newer
/// release has made them. Gives the secret that this database's brokers know each other by.
Result<std::string> prepare_tables(Session& session);
/// The same without creating them.
Result<bool> has_tables(Session& session);
/// Makes whoever changes which journals there are take turns, in each schema.
[[nodiscard]] Statement take_turn();

struct JournalRow {
  JournalId id = 0;
  std::string host;
  std::size_t segment_size = 0;
  Epoch epoch = 0;
  Position head = 0;
  /// Empty for none.
  std::string owner;

  bool operator==(const JournalRow&) const = default;
};

/// Makes the host an empty journal, unless it has one.
Result<void> create_journal(Session& session, std::string_view host,
                            std::size_t segment_size = default_segment_size);
/// An empty journal with no host. See replacement.h.
Result<JournalRow> create_draft(Session& session);
/// Succeeds if the host has none. With `warrant`, it fails unless that journal still has that
/// epoch, so that a broker which was held up cannot delete a later host of the name.
Result<void> delete_journal(Session& session, std::string_view host,
                            std::optional<std::pair<JournalId, Epoch>> warrant = {});

/// For `read_journal_rows`.
[[nodiscard]] Statement select_journals();
[[nodiscard]] std::vector<JournalRow> read_journal_rows(const Rows& rows);
Result<std::vector<JournalRow>> list_journals(Session& session);

[[nodiscard]] std::string log_table(JournalId journal);
[[nodiscard]] std::string segment_prefix(JournalId journal);
[[nodiscard]] std::string checkpoint_prefix(JournalId journal);
/// The numbers that follow `prefix` in the names of tables.
Result<std::set<std::uint64_t>> numbered_tables(Session& session, const std::string& prefix);

}  // namespace koine::postgres
