#pragma once

#include <cstdint>

namespace koine::filter {

/// The work of one filter on one message, in steps that each cost about as much as an operator.
class Effort {
 public:
  static constexpr std::uint64_t steps_max = 2'000'000;
  static constexpr std::uint64_t bytes_searched_per_step = 4;
  static constexpr std::uint64_t bytes_compared_per_step = 64;

  void add(std::uint64_t steps) { steps_ += steps; }

  [[nodiscard]] std::uint64_t steps() const { return steps_; }
  [[nodiscard]] bool is_exhausted() const { return steps_ >= steps_max; }
  [[nodiscard]] std::uint64_t steps_left() const { return is_exhausted() ? 0 : steps_max - steps_; }

 private:
  std::uint64_t steps_ = 0;
};

}  // namespace koine::filter
