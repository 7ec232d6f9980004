#include "core/shared_reads.h"

#include <algorithm>

namespace koine {
namespace {

constexpr std::ptrdiff_t other_lanes_min = 3;
/// A block was worth reading if this share of it was wanted.
constexpr std::size_t useful_share = 16;

}  // namespace

bool SharedReads::wants_block(Id lane, Position position) {
  const std::uint64_t block = position / block_size_;
  const bool continues =
      last_block_ && block == *last_block_ + 1 && served_ >= block_size_ / useful_share;
  const auto is_another = [&](const Miss& miss) {
    return miss.lane != 0 && miss.lane != lane && miss.block == block;
  };
  if (!continues && std::ranges::count_if(misses_, is_another) < other_lanes_min) {
    misses_[miss_count_++ % misses_.size()] = {lane, block};
    return false;
  }
  // Each block is asked for once. Should it be dropped too soon, its lanes read for themselves.
  misses_ = {};
  last_block_ = block;
  served_ = 0;
  return true;
}

}  // namespace koine
