#pragma once

#include <string>

#include "base/bytes.h"

namespace koine {

/// In lower case.
[[nodiscard]] std::string to_hex(ByteView bytes);
/// Requires: `to` has room for twice as many bytes. Returns the end of what it wrote.
char* store_hex(char* to, ByteView bytes);

}  // namespace koine
