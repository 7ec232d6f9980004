#pragma once

#include "base/bytes.h"

namespace koine {

/// The CRC-32C of `bytes`, continuing from the CRC of the bytes before them.
[[nodiscard]] std::uint32_t crc32c(ByteView bytes, std::uint32_t crc_so_far = 0);

}  // namespace koine
