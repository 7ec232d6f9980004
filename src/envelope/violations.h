#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "envelope/schema.h"

namespace koine::envelope {

/// The search ends once it has found this many.
inline constexpr std::size_t violation_count_max = 100;

/// Each as `path: code`, and none holds a value. An object's missing members come first, in the
/// schema's order, and then its members by name. Fails if `data` is not JSON.
Result<std::vector<std::string>> find_violations(const Schema& schema, std::string_view data);

}  // namespace koine::envelope
