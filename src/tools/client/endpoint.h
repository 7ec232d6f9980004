#pragma once

#include <string_view>

#include "base/endpoint.h"
#include "base/result.h"

namespace koine::client {

/// Reads the `[host][:port]` of a URL. A part that is left out is taken from `defaults`.
Result<Endpoint> parse_endpoint(std::string_view text, Endpoint defaults);

}  // namespace koine::client
