#include "filter/operands.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/text.h"

namespace koine::filter {
namespace {

/// Keeps the cost of reading a number constant.
constexpr std::size_t untyped_number_size_max = 64;

Property read_untyped_number(std::string_view text) {
  if (text.size() > untyped_number_size_max) return {};
  if (const auto integer = parse_integer<std::int64_t>(text)) return {*integer};
  double real = 0;
  const char* const last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, real);
  if (error != std::errc() || end != last || !std::isfinite(real)) return {};
  return {real};
}

Property calculate_integers(Arithmetic how, std::int64_t left, std::int64_t right) {
  std::int64_t result = 0;
  bool overflows = false;
  switch (how) {
    case Arithmetic::Add: overflows = __builtin_add_overflow(left, right, &result); break;
    case Arithmetic::Subtract: overflows = __builtin_sub_overflow(left, right, &result); break;
    case Arithmetic::Multiply: overflows = __builtin_mul_overflow(left, right, &result); break;
    case Arithmetic::Divide:
    case Arithmetic::Remainder:
      if (right == 0 || (left == std::numeric_limits<std::int64_t>::min() && right == -1))
        return {};
      result = how == Arithmetic::Divide ? left / right : left % right;
  }
  return overflows ? Property{} : Property{result};
}

double calculate_doubles(Arithmetic how, double left, double right) {
  switch (how) {
    case Arithmetic::Add: return left + right;
    case Arithmetic::Subtract: return left - right;
    case Arithmetic::Multiply: return left * right;
    case Arithmetic::Divide: return left / right;
    case Arithmetic::Remainder: return std::fmod(left, right);
  }
  KOINE_UNREACHABLE();
}

}  // namespace

bool spells(std::string_view text, std::string_view capitals) {
  return std::ranges::equal(text, capitals, [](char letter, char capital) {
    return (letter >= 'a' && letter <= 'z' ? letter - 'a' + 'A' : letter) == capital;
  });
}

std::optional<bool> as_boolean(const Property& value) {
  if (const auto* flag = std::get_if<bool>(&value.data)) return *flag;
  if (const auto* untyped = std::get_if<Property::Untyped>(&value.data)) {
    if (spells(untyped->text, "TRUE")) return true;
    if (spells(untyped->text, "FALSE")) return false;
  }
  return std::nullopt;
}

std::optional<std::string_view> as_string(const Property& value) {
  if (const auto* text = std::get_if<std::string_view>(&value.data)) return *text;
  if (const auto* untyped = std::get_if<Property::Untyped>(&value.data)) return untyped->text;
  return std::nullopt;
}

Property as_number(const Property& value) {
  if (holds<std::int64_t>(value) || holds<double>(value)) return value;
  const auto* untyped = std::get_if<Property::Untyped>(&value.data);
  return untyped != nullptr ? read_untyped_number(untyped->text) : Property{};
}

double as_double(const Property& number) {
  const auto* integer = std::get_if<std::int64_t>(&number.data);
  return integer != nullptr ? static_cast<double>(*integer) : std::get<double>(number.data);
}

std::partial_ordering compare_numbers(const Property& left, const Property& right) {
  if (holds<std::int64_t>(left) && holds<std::int64_t>(right)) {
    return std::get<std::int64_t>(left.data) <=> std::get<std::int64_t>(right.data);
  }
  return as_double(left) <=> as_double(right);
}

Property calculate(Arithmetic how, const Property& left, const Property& right) {
  if (holds<std::int64_t>(left) && holds<std::int64_t>(right)) {
    return calculate_integers(how, std::get<std::int64_t>(left.data),
                              std::get<std::int64_t>(right.data));
  }
  return {calculate_doubles(how, as_double(left), as_double(right))};
}

}  // namespace koine::filter
