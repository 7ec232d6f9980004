#pragma once

#include <string_view>
#include <variant>
#include <vector>

#include "filter/program.h"

namespace koine::filter {

/// A constant as an index knows it. Numbers that compare equal have the same double, whatever
/// their types; so do some integers beyond 2^53 that are not equal.
using Key = std::variant<double, std::string_view>;

/// Says that a program matches only if one of its names has one of some values.
struct Requirement {
  std::uint32_t name = 0;
  /// Strings are borrowed from the program.
  std::vector<Key> keys;
  /// Whether a message that has one of the keys is sure to match.
  bool is_sufficient = false;
};

/// Those that can be read from the program's shape. Each of them holds.
[[nodiscard]] std::vector<Requirement> find_requirements(const Program& program);

}  // namespace koine::filter
