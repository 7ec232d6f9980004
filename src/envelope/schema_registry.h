#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/result.h"

namespace koine::envelope {

/// From each URN to its schema's file, which is relative to the registry's.
using SchemaFiles = std::map<std::string, std::string>;

/// Reads a `registry.json`. `file` is only for messages.
Result<SchemaFiles> parse_schema_registry(std::string_view text, const std::string& file);

}  // namespace koine::envelope
