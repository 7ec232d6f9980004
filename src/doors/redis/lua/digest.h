#pragma once

#include <string>

#include "base/digest.h"
#include "base/hex.h"

namespace koine::redis::lua {

/// SHA-1, in lower-case hexadecimal. It is a script's name.
[[nodiscard]] inline std::string digest_of(ByteView bytes) { return to_hex(view_of(sha1(bytes))); }

}  // namespace koine::redis::lua
