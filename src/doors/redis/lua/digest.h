#pragma once

#include <string>

#include "base/bytes.h"

namespace koine::redis::lua {

/// SHA-1, in lower-case hexadecimal. It is a script's name.
[[nodiscard]] std::string digest_of(ByteView bytes);

}  // namespace koine::redis::lua
