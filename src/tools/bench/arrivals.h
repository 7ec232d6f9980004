#pragma once

#include <cstdint>
#include <vector>

namespace koine::bench {

/// Which of the numbers 0, 1, 2, ... have arrived. Memory follows the distance from the lowest
/// missing number to the highest arrival, so it is nil while they come in order.
class Arrivals {
 public:
  /// How far an arrival may be ahead of a missing number: 8 MiB of flags.
  static constexpr std::uint64_t lead_max = std::uint64_t{1} << 26;

  enum class Outcome : std::uint8_t { New, Repeated, TooFarAhead };

  [[nodiscard]] Outcome add(std::uint64_t number) {
    if (number != first_missing_ || has_gap()) return add_out_of_turn(number);
    end_ = ++first_missing_;
    return Outcome::New;
  }

  [[nodiscard]] std::uint64_t first_missing() const { return first_missing_; }

  /// Whether a number above `first_missing()` has arrived.
  [[nodiscard]] bool has_gap() const { return end_ != first_missing_; }

 private:
  Outcome add_out_of_turn(std::uint64_t number);
  void grow(std::uint64_t size_min);
  std::vector<bool>::reference flag(std::uint64_t number);

  std::uint64_t first_missing_ = 0;
  /// One past the highest arrival.
  std::uint64_t end_ = 0;
  /// A ring, sized to a power of two, that is set for the arrivals above `first_missing_`.
  std::vector<bool> ahead_;
};

}  // namespace koine::bench
