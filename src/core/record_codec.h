#pragma once

#include <functional>

#include "base/buffer.h"
#include "base/result.h"
#include "core/records.h"

namespace koine::record {

void write(Buffer& out, const Record& record);
/// The same bytes, without the cost of a variant, for the record that every message has.
void write(Buffer& out, const Published& record);

/// Calls `apply` for each record of `bytes`, which may be any bytes at all. Stops with a failure
/// at one that is malformed or for which `apply` returns false.
Result<void> read_each(ByteView bytes, const std::function<bool(const Record&)>& apply);

}  // namespace koine::record
