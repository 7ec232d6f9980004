#pragma once

#include "core/queue.h"
#include "core/stored_message.h"
#include "core/trail.h"

namespace koine {

/// Says why a message was invalid, once it is a dead letter.
inline constexpr std::string_view violation_header = "x-invalid-reason";

/// Adds a death in `source` to the trail, and routes the message as that queue's dead letters go:
/// to `spare_queue` if it has no exchange for them. The message borrows from both.
void address_dead_letter(StoredMessage& message, Trail& trail, const Queue& source,
                         DeathReason reason, std::string_view spare_queue, WallTime now);

}  // namespace koine
