#pragma once

#include "message/codec.h"

namespace koine::resp {

/// Reads `Format::Redis`. An element of a list is only bytes, so its head is empty.
[[nodiscard]] const Codec& codec();

}  // namespace koine::resp
