#pragma once

#include <algorithm>
#include <cstddef>

namespace koine {

/// How much is read at a time for a reader that goes by offset. They have no state of their own
/// and share one cache, so it shrinks for all while reads are pushed out before they are used.
class LogWindow {
 public:
  LogWindow(std::size_t size_max, std::size_t cache_size)
      : size_max_(size_max), cache_size_(cache_size), size_(size_max) {}

  [[nodiscard]] std::size_t size() const { return size_; }

  void count_used(std::size_t size) { used_ += size; }

  void count_loaded(std::size_t size) {
    loaded_ += size;
    if (loaded_ < 2 * cache_size_) return;
    const bool is_wasteful = 4 * used_ < 3 * loaded_;
    size_ =
        std::clamp(is_wasteful ? size_ / 2 : size_ + (size_ / 8) + 1, size_max_ / 64, size_max_);
    loaded_ = used_ = 0;
  }

 private:
  const std::size_t size_max_;
  const std::size_t cache_size_;
  std::size_t size_;
  std::size_t loaded_ = 0;
  std::size_t used_ = 0;
};

}  // namespace koine
