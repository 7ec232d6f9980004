#pragma once

#include <cstddef>

#include "core/queue.h"

// Which of a group's lanes gives up the next message.
namespace koine {

/// The slot of the lane that has the `rank`-th claim to the group's next turn.
[[nodiscard]] std::size_t lane_by_rank(const Group& group, std::size_t rank);

/// For when `lane` gives up a message. `was_returned` if that had been delivered before.
void end_turn_of(const Lane& lane, bool was_returned);

}  // namespace koine
