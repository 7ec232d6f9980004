#pragma once

#include <string>

#include "access/host_handle.h"
#include "doors/bmq/domain.h"
#include "doors/bmq/refusal.h"

namespace koine::bmq {

/// The queue that a URI names.
struct Target {
  std::string name;
  const Domain* domain = nullptr;

  /// Creates the queue if it is missing, and gives it the groups that its domain asks for.
  Handled<QueueKind> prepare(HostHandle& handle) const;
};

}  // namespace koine::bmq
