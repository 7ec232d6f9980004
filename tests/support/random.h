#pragma once

#include <cstdint>
#include <iterator>
#include <string>

namespace koine::test {

/// SplitMix64. The standard distributions differ between libraries, and a seed must not.
/// Draw once in an expression: compilers evaluate arguments in different orders.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next() {
    std::uint64_t mixed = state_ += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111eb;
    return mixed ^ (mixed >> 31);
  }

  std::uint64_t below(std::uint64_t end) { return next() % end; }
  /// Both ends are included.
  std::uint64_t between(std::uint64_t low, std::uint64_t high) {
    return low + below(high - low + 1);
  }
  bool one_in(std::uint64_t count) { return below(count) == 0; }

  /// Requires: `items` is not empty.
  template <typename Items>
  auto& pick(Items& items) {
    return *std::next(std::begin(items), static_cast<std::ptrdiff_t>(below(std::size(items))));
  }

  std::string bytes(std::size_t size) {
    std::string made;
    made.reserve(size + sizeof(std::uint64_t));
    while (made.size() < size) {
      const std::uint64_t word = next();
      made.append(reinterpret_cast<const char*>(&word), sizeof word);
    }
    made.resize(size);
    return made;
  }

 private:
  std::uint64_t state_;
};

}  // namespace koine::test
