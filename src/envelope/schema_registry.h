#pragma once

#include <functional>
#include <string>

#include "base/result.h"

namespace koine::envelope {

using ReadFile = Result<std::string>(const std::string& path, std::size_t size_max);
using SchemaVisitor = std::function<Result<void>(const std::string& urn, const std::string& file,
                                                 const std::string& text)>;

/// Shows each schema that a `registry.json` names, whose file is relative to the registry's.
/// A failure says whose schema it was.
Result<void> for_each_schema(const std::string& registry, ReadFile& read_file,
                             const SchemaVisitor& visit);

}  // namespace koine::envelope
