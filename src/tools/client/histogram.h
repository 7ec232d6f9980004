#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

#include "base/time.h"

namespace koine::client {

/// Counts durations in buckets whose width is under 1% of their value. Recording never allocates.
class Histogram {
 public:
  /// A negative duration counts as zero.
  void record(Duration duration) {
    duration = std::max(duration, Duration::zero());
    ++buckets_[bucket_of(duration.count())];
    ++count_;
    max_ = std::max(max_, duration);
  }

  [[nodiscard]] std::uint64_t count() const { return count_; }
  [[nodiscard]] Duration max() const { return max_; }

  /// A duration that at least `percent` of those recorded do not exceed; zero if there are none.
  [[nodiscard]] Duration percentile(double percent) const;

  /// For each bucket in use, lowest first: the highest duration in it, and its count.
  [[nodiscard]] std::vector<std::pair<Duration, std::uint64_t>> counts() const;

 private:
  /// Each power of two is split into two to the power of this many buckets.
  static constexpr unsigned precision_bits = 7;
  static constexpr std::size_t bucket_count = (64 - precision_bits) << precision_bits;

  static std::size_t bucket_of(std::uint64_t nanoseconds) {
    const std::size_t shift = std::bit_width(nanoseconds >> (precision_bits + 1));
    return (shift << precision_bits) + (nanoseconds >> shift);
  }

  static Duration highest_in(std::size_t bucket);

  std::vector<std::uint64_t> buckets_ = std::vector<std::uint64_t>(bucket_count);
  std::uint64_t count_ = 0;
  Duration max_{};
};

}  // namespace koine::client
