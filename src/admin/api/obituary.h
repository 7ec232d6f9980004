#pragma once

#include <optional>
#include <string>

#include "core/stored_message.h"

namespace koine::admin::api {

/// Why a message is a dead letter, whether the broker made it one or a BabelQueue worker.
struct Obituary {
  std::string reason;
  std::string queue;
  std::optional<std::string> group;
  std::optional<std::string> error;
  WallTime time;
};

[[nodiscard]] std::optional<Obituary> obituary_of(const StoredMessage& message);

}  // namespace koine::admin::api
