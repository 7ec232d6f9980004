#include "tools/bench/arrivals.h"

#include <algorithm>
#include <bit>

namespace koine::bench {

Arrivals::Outcome Arrivals::add_out_of_turn(std::uint64_t number) {
  if (number < first_missing_) return Outcome::Repeated;
  const std::uint64_t lead = number - first_missing_;
  if (lead >= lead_max) return Outcome::TooFarAhead;
  if (lead >= ahead_.size()) grow(lead + 1);
  if (flag(number)) return Outcome::Repeated;
  flag(number) = true;
  end_ = std::max(end_, number + 1);
  for (; flag(first_missing_); ++first_missing_) flag(first_missing_) = false;
  return Outcome::New;
}

void Arrivals::grow(std::uint64_t size_min) {
  std::vector<bool> grown(std::bit_ceil(size_min));
  for (std::uint64_t number = first_missing_; number < end_; ++number) {
    grown[number & (grown.size() - 1)] = flag(number);
  }
  ahead_.swap(grown);
}

std::vector<bool>::reference Arrivals::flag(std::uint64_t number) {
  return ahead_[number & (ahead_.size() - 1)];
}

}  // namespace koine::bench
