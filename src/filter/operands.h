#pragma once

#include <compare>
#include <optional>
#include <string_view>

#include "filter/program.h"

namespace koine::filter {

// How values are read and combined, which both languages agree on.

template <typename T>
[[nodiscard]] bool holds(const Property& value) {
  return std::holds_alternative<T>(value.data);
}

[[nodiscard]] inline bool is_missing(const Property& value) {
  return holds<Property::Missing>(value);
}

/// Ignores the case of ASCII letters. Requires: `capitals` has no small ones.
[[nodiscard]] bool spells(std::string_view text, std::string_view capitals);

[[nodiscard]] std::optional<bool> as_boolean(const Property& value);
[[nodiscard]] std::optional<std::string_view> as_string(const Property& value);
/// An integer, a double, or missing.
[[nodiscard]] Property as_number(const Property& value);
/// Requires: `number` is an integer or a double.
[[nodiscard]] double as_double(const Property& number);

/// An integer beside a double becomes one. Requires: both are integers or doubles.
[[nodiscard]] std::partial_ordering compare_numbers(const Property& left, const Property& right);

/// Missing if integers overflow or are divided by zero. Requires: both are integers or doubles.
[[nodiscard]] Property calculate(Arithmetic how, const Property& left, const Property& right);

}  // namespace koine::filter
