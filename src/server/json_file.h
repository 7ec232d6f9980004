#pragma once

#include <string>

#include "base/result.h"
#include "message/value.h"

namespace koine {

/// An object becomes a `Table`, and a whole number an `int64_t` if it fits. A failure names the
/// file and the place, and repeats no value, since any may be a secret.
Result<Value> read_json_file(const std::string& path);

}  // namespace koine
