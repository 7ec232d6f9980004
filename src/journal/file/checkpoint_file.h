#pragma once

#include <array>
#include <optional>

#include "journal/file/store.h"

namespace koine {

/// Checkpoints take turns in two files, so one is whole while the other is being overwritten.
inline constexpr std::size_t checkpoint_slots = 2;

struct StoredCheckpoint {
  Position at = 0;
  Epoch epoch = 0;
  std::string records;
};

/// Nothing, if the slot is empty, torn or damaged. Blocks.
[[nodiscard]] std::optional<StoredCheckpoint> load_checkpoint(const Store& store, std::size_t slot);

/// Sets aside what space it can in every slot, so that the checkpoints after one of `size` bytes
/// fit even when the disk has filled. Blocks.
void allocate_checkpoints(const Store& store, std::size_t size);

/// Blocks.
[[nodiscard]] Result<void> write_checkpoint(const Store& store, std::size_t slot, Position at,
                                            Epoch epoch, const CheckpointPieces& pieces);

}  // namespace koine
