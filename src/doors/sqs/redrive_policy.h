#pragma once

#include "doors/sqs/call.h"

namespace koine::sqs {

// Each `json` is an object.

/// Gives the policy in its usual form, if `queue` may have it.
[[nodiscard]] OrFault<std::string> check_redrive_policy(const Call& call, std::string_view json,
                                                        std::string_view queue, bool is_fifo);
[[nodiscard]] Handled check_redrive_allow_policy(std::string_view json);

/// Requires: `json` has been checked, or is empty for no policy.
void apply_redrive_policy(std::string_view json, QueueRules& rules);

/// Whether a queue's dead letters go straight to `target`, whichever door arranged that.
[[nodiscard]] bool sends_dead_letters_to(const QueueInfo& source, std::string_view target);

}  // namespace koine::sqs
