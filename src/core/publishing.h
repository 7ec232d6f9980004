#pragma once

#include <span>
#include <string>

#include "core/types.h"

namespace koine {

struct PublishOptions {
  /// The message is routed by each of these as well as by its own key.
  std::span<const std::string> more_keys;
};

struct PublishReceipt {
  /// Whether any queue was there to take it.
  bool routed = false;
  Barrier barrier = 0;
};

}  // namespace koine
