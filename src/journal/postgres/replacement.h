#pragma once

#include "journal/postgres/tables.h"

namespace koine::postgres {

// Replacing whole journals while no broker runs. The new one is a draft: it has no host, so no
// broker sees it.

struct Replacement {
  std::string host;
  /// Under an epoch that no broker has had.
  std::optional<JournalRow> present;
  JournalRow draft;
};

/// Sweeps, and then keeps other sessions from sweeping while this one's connection lasts. Fails if
/// another does that.
Result<void> begin_drafts(Session& session);

/// Fences the host's earlier owners. Fails while a broker's lease lives.
Result<Replacement> begin_replacement(Session& session, std::string_view host);
/// The checkpoint is at the draft's head, and its first owner gets an epoch above `epoch`.
Result<void> seal_draft(Session& session, const JournalRow& draft, Epoch epoch,
                        const CheckpointPieces& checkpoint);
/// All or none. Fails if a broker's lease lives, or one has had any of the hosts since it was
/// begun.
Result<void> replace_journals(Session& session, std::span<const Replacement> replacements);

/// Removes the drafts, unless another session has begun them, and the tables of no journal.
Result<void> sweep_journals(Session& session);

}  // namespace koine::postgres
