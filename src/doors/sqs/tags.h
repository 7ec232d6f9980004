#pragma once

#include "doors/sqs/call.h"

namespace koine::sqs {

/// Adds the entries of a request's map to the queue's tags, or none of them.
Handled add_tags(const Call& call, std::string_view queue, std::span<const Node> entries);

}  // namespace koine::sqs
