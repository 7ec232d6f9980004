#pragma once

#include <optional>

#include "access/link.h"

namespace koine {

/// Where a door that tells its clients where to connect sends them, if the operator has said.
struct Advertised {
  std::optional<Endpoint> plain;
  std::optional<Endpoint> tls;

  /// Else they are sent where they came.
  [[nodiscard]] const Endpoint& to(const Link& link) const {
    const std::optional<Endpoint>& chosen = link.is_encrypted() ? tls : plain;
    return chosen ? *chosen : link.own_end();
  }
};

}  // namespace koine
