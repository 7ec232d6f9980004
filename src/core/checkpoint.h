#pragma once

#include "core/state.h"

namespace koine {

/// The records that rebuild `state` from nothing. The index, which is most of them, is shared
/// with the live state and not copied, so this is quick however deep the queues are.
[[nodiscard]] CheckpointPieces take_checkpoint(State& state);

}  // namespace koine
