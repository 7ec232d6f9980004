#pragma once

#include <array>

#include "core/types.h"

namespace koine {

/// Notices when several lanes are reading messages that lie mixed in the same stretch of the
/// journal. One read of a whole block then serves them all, in place of one for each message.
class SharedReads {
 public:
  explicit SharedReads(std::size_t block_size) : block_size_(block_size) {}

  /// Bytes that came from the read cache.
  void count_served(std::size_t size) { served_ += size; }

  /// Called when `lane` needs the message at `position`. True if its whole block should be read.
  bool wants_block(Id lane, Position position);

  [[nodiscard]] std::size_t block_size() const { return block_size_; }

 private:
  struct Miss {
    Id lane = 0;
    std::uint64_t block = 0;
  };

  std::size_t block_size_;
  std::array<Miss, 16> misses_{};
  std::size_t miss_count_ = 0;
  std::optional<std::uint64_t> last_block_;
  /// Since the last block was read.
  std::size_t served_ = 0;
};

}  // namespace koine
