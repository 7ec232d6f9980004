#pragma once

#include "core/types.h"
#include "message/value.h"

// The limits on the headers of a message that is posted over HTTP, which is stored as AMQP's.

namespace koine::admin {

inline constexpr std::size_t posted_head_size_max = 64 * kibibyte;

/// Whether it holds, at any depth, a name that a field table cannot.
[[nodiscard]] bool has_long_name(const Value& value);

}  // namespace koine::admin
