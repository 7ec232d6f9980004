#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <array>
#include <span>
#include <vector>

#include "filter/requirement.h"

namespace koine::filter {

/// Finds filters by the value that they require of one name.
class ValueIndex {
 public:
  using Places = std::span<const std::uint32_t>;

  /// Requires: a string outlives this, and no `place` is lower than an earlier one.
  void add(const Key& key, std::uint32_t place);

  /// How many places have that key.
  [[nodiscard]] std::size_t count(const Key& key) const;

  /// The places for `value` as a string, and as a number. An untyped value may have both.
  [[nodiscard]] std::array<Places, 2> find(const Property& value) const;

 private:
  [[nodiscard]] Places find_key(std::string_view text) const;
  [[nodiscard]] Places find_key(double number) const;

  boost::unordered_flat_map<std::string_view, std::vector<std::uint32_t>> by_string_;
  boost::unordered_flat_map<std::uint64_t, std::vector<std::uint32_t>> by_number_;
  /// A longer value is not worth hashing.
  std::size_t string_size_max_ = 0;
};

}  // namespace koine::filter
