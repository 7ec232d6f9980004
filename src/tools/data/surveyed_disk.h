#pragma once

#include "tools/data/survey.h"

namespace koine::data {

/// Shows `disk` as the survey found it should be: with a good manifest, and each segment under its
/// own name or not at all. It refuses every write. Requires: both outlive it.
[[nodiscard]] std::unique_ptr<Disk> surveyed_disk(Disk& disk, const Survey& survey);

}  // namespace koine::data
