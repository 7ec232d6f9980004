#pragma once

#include "tools/data/item.h"

// Items as lines of JSON. docs/backup.md describes them.
namespace koine::data {

/// Without a line ending.
[[nodiscard]] std::string encode_line(const item::Item& item);
/// `line` may hold any bytes at all. What it gives is valid as far as one item can be judged.
[[nodiscard]] Result<item::Item> decode_line(std::string_view line);

/// A JSON string if `bytes` is UTF-8, and otherwise an object with its base64.
[[nodiscard]] std::string bytes_json(ByteView bytes);

}  // namespace koine::data
