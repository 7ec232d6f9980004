#include "tools/client/histogram.h"

#include <cmath>

namespace koine::client {

Duration Histogram::percentile(double percent) const {
  const auto rank = std::max<std::uint64_t>(
      1, static_cast<std::uint64_t>(std::ceil(static_cast<double>(count_) * percent / 100)));
  std::uint64_t seen = 0;
  for (std::size_t bucket = 0; bucket < bucket_count; ++bucket) {
    seen += buckets_[bucket];
    if (seen >= rank) return std::min(highest_in(bucket), max_);
  }
  return max_;
}

std::vector<std::pair<Duration, std::uint64_t>> Histogram::counts() const {
  std::vector<std::pair<Duration, std::uint64_t>> used;
  for (std::size_t bucket = 0; bucket < bucket_count; ++bucket) {
    if (buckets_[bucket] == 0) continue;
    used.emplace_back(std::min(highest_in(bucket), max_), buckets_[bucket]);
  }
  return used;
}

Duration Histogram::highest_in(std::size_t bucket) {
  const std::size_t shift = std::max<std::size_t>(bucket >> precision_bits, 1) - 1;
  const std::uint64_t leading_bits = bucket - (shift << precision_bits);
  return Duration(((leading_bits + 1) << shift) - 1);
}

}  // namespace koine::client
