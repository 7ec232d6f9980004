#pragma once

#include "wire/sqs/arena.h"

namespace koine::sqs {

/// Gathers flattened fields, such as `MessageAttribute.1.Value.DataType`, into lists and objects.
[[nodiscard]] OrFault<Node> read_query(ByteView query, ByteView body, Arena& arena);

/// Whether the parameter of that name is a list or a map.
[[nodiscard]] bool names_collection(std::string_view name);

[[nodiscard]] Fault too_many_parameters();

}  // namespace koine::sqs
