#pragma once

#include <array>
#include <set>

#include "journal/file/checkpoint_file.h"

namespace koine {

/// What a store holds, as far as can be told without knowing what its records mean.
struct Recovered {
  std::set<SegmentId> segments;
  /// The position of each slot's checkpoint; 0 if it has no good one.
  std::array<Position, checkpoint_slots> checkpoints{};
  /// Of the one that was replayed.
  std::size_t checkpoint_size = 0;
  Epoch last_epoch = 0;
  /// The last good frame.
  Position last_frame = 0;
  Position log_end = 0;
};

/// Replays the newest good checkpoint and the frames after it. Fails, naming the file and the
/// byte, if anything but the last frame is bad or missing. Blocks, and never writes.
[[nodiscard]] Result<Recovered> recover(const Store& store, const Journal::Replay& replay);

}  // namespace koine
