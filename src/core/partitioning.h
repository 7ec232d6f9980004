#pragma once

#include "core/queue.h"
#include "core/stored_message.h"

namespace koine {

/// For a message whose publisher named none: by priority, else by its ordering key, else in turn.
[[nodiscard]] Partition& choose_partition(Queue& queue, const StoredMessage& message);

}  // namespace koine
