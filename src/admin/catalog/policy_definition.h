#pragma once

#include "admin/calls/json_object.h"
#include "admin/catalog/policy.h"

namespace koine {

/// Gives `policy` its definition and all that follows from it. Returns the names of the keys that
/// are not supported, which it leaves out.
std::vector<std::string> read_policy_definition(const JsonObject& keys, Policy& policy);

}  // namespace koine
