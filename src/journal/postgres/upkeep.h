#pragma once

#include "journal/postgres/tables.h"

namespace koine::postgres {

// What an owner does to its journal beside appending. An owner that has been replaced does no harm
// with any of these.

/// Makes the partitions from `first` up to `end` that are missing.
Result<void> create_segments(Session& session, const JournalRow& journal, SegmentId first,
                             SegmentId end);
Result<void> drop_segment(Session& session, JournalId journal, SegmentId segment);
/// Drops the tables of journals that have been deleted.
Result<void> drop_orphans(Session& session);

/// Fills a table, makes it the journal's checkpoint if the epoch still holds, and drops the older
/// ones. `number` rises with each checkpoint of each owner.
Result<void> write_checkpoint(Session& session, JournalId journal, Epoch epoch,
                              std::uint64_t number, Position at, const CheckpointPieces& pieces);

}  // namespace koine::postgres
