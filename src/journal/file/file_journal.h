#pragma once

#include <memory>

#include "base/worker.h"
#include "journal/file/disk.h"
#include "journal/journal.h"

namespace koine {

struct FileJournalOptions {
  /// For a new store only. The id should be random.
  std::uint64_t store_id = 0;
  std::size_t segment_size = 8 * mebibyte;
};

/// Three workers, so that a commit waits for neither a read nor a checkpoint.
struct JournalWorkers {
  Worker& commits;
  Worker& reads;
  Worker& housekeeping;
};

/// Opens the journal in `disk`, or creates one there if it is empty.
/// Requires: the disk and the workers outlive the journal, and no job outlives it.
[[nodiscard]] Result<std::unique_ptr<Journal>> open_file_journal(Disk& disk, JournalWorkers workers,
                                                                 const FileJournalOptions& options);

}  // namespace koine
