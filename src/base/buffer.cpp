#include "base/buffer.h"

#include <algorithm>

namespace koine {

void Buffer::insert(std::size_t index, ByteView bytes) {
  KOINE_CHECK(index <= size());
  const std::size_t moved = size() - index;
  extend(bytes.size());
  std::copy_backward(data() + index, data() + index + moved, data() + size());
  store_bytes(data() + index, bytes);
}

void Buffer::make_room(std::size_t count) {
  constexpr std::size_t capacity_min = 64;
  const std::size_t kept = size();
  // Sliding only when it moves no more than was consumed keeps appends linear.
  if (kept + count <= capacity_ && kept <= begin_) {
    std::copy_n(data(), kept, storage_.get());
  } else {
    const std::size_t capacity = std::max({capacity_min, 2 * kept, kept + count});
    auto grown = std::make_unique_for_overwrite<char[]>(capacity);
    std::copy_n(data(), kept, grown.get());
    storage_ = std::move(grown);
    capacity_ = capacity;
  }
  begin_ = 0;
  end_ = kept;
}

}  // namespace koine
