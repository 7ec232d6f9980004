#pragma once

#include <cstdint>

#include "base/packing/decompressor.h"

namespace koine::bmq {

/// A peer may send other numbers.
enum class Compression : std::uint8_t { None, Zlib };

/// Appends `bytes` as one zlib stream.
void deflate_to(Buffer& out, ByteView bytes);

}  // namespace koine::bmq
