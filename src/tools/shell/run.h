#pragma once

#include "tools/shell/options.h"

namespace koine::shell {

/// Takes over the process's signals and its standard input and output.
Result<void> run(const Options& options);

}  // namespace koine::shell
