#pragma once

#include <optional>

#include "admin/calls/outcome.h"
#include "wire/http/message.h"

namespace koine::admin {

/// The built-in file at the request's path, if there is one.
[[nodiscard]] std::optional<Reply> page_for(const http::Incoming& request);

}  // namespace koine::admin
