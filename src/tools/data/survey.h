#pragma once

#include <map>

#include "journal/file/format.h"
#include "tools/data/report.h"

namespace koine::data {

/// What the headers of a store's files say, when any of them may be wrong.
struct Survey {
  /// The one that most files agree on.
  file_format::Identity identity;
  /// The file that holds each segment, whole or not. A stranger's file is left out.
  std::map<SegmentId, std::string> segments;
  /// The segments that already have a fault.
  std::set<SegmentId> faulted;
  /// The checkpoint slots that have been written to.
  std::vector<std::size_t> used_slots;
  std::vector<Fault> faults;
  /// The store's creation never finished, so it holds nothing.
  bool is_unborn = false;
};

/// Fails if a file is from a newer Koine or cannot be opened. Never writes.
[[nodiscard]] Result<Survey> survey_files(Disk& disk);

}  // namespace koine::data
