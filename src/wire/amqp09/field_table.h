#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/bytes.h"
#include "message/property.h"
#include "message/value.h"

namespace koine::amqp09 {

inline constexpr std::size_t short_string_size_max = 255;

// A table's bytes here are its fields, without the length that precedes them on the wire.
// The type letters are RabbitMQ's and Qpid's, which differ from the specification's grammar.

/// Whether `decode_table` would succeed. Never allocates.
[[nodiscard]] bool is_valid_table(ByteView fields);

/// Fails on an unknown type, a truncated value or nesting past `value_depth_max`.
[[nodiscard]] std::optional<Table> decode_table(ByteView fields);

/// The first field of that name, from any bytes at all. A decimal is a double, a timestamp is in
/// milliseconds and a void is missing. Never allocates.
[[nodiscard]] Property find_property(ByteView fields, std::string_view name);

/// Leaves out a field whose name is too long for the protocol. No type holds a number above
/// `INT64_MAX`, so it is written as decimal text.
[[nodiscard]] std::string encode_table(const Table& table);

/// The table without its fields of that name. The others keep their exact bytes, which decoding
/// and encoding would not promise. Requires: the table is valid.
[[nodiscard]] std::string without_field(ByteView fields, std::string_view name);

}  // namespace koine::amqp09
