#pragma once

#include <string>

#include "base/result.h"

namespace koine {

/// The whole of a file, which may be a pipe.
Result<std::string> read_text_file(const std::string& path, std::size_t size_max);

}  // namespace koine
