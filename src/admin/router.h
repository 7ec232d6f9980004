#pragma once

#include <string>
#include <vector>

#include "admin/calls/call.h"

namespace koine::admin {

struct Routed {
  const Route* route = nullptr;
  /// What stood for each `{}`, decoded.
  std::vector<std::string> parts;
};

[[nodiscard]] Handled<Routed> find_route(const http::Incoming& request);

/// A mistyped condition must not widen what a request does.
[[nodiscard]] Handled<> check_parameters(const Route& route, const Call& call);

}  // namespace koine::admin
