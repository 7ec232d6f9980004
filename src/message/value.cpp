#include "message/value.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstdlib>
#include <utility>

#include "base/overloaded.h"

namespace koine {
namespace {

std::optional<double> as_real(const Value& value) {
  if (const auto* single = value.get_if<float>()) return *single;
  if (const auto* twice = value.get_if<double>()) return *twice;
  return std::nullopt;
}

std::vector<const Field*> sorted_by_name(const Table& table) {
  std::vector<const Field*> fields;
  fields.reserve(table.size());
  for (const Field& field : table) fields.push_back(&field);
  std::ranges::stable_sort(fields, {}, &Field::name);
  return fields;
}

std::string decimal_text(Decimal decimal) {
  std::string digits =
      fmt::format("{:0{}}", std::abs(std::int64_t{decimal.unscaled}), decimal.scale + 1);
  if (decimal.scale > 0) digits.insert(digits.size() - decimal.scale, ".");
  return decimal.unscaled < 0 ? "-" + digits : digits;
}

}  // namespace

std::optional<std::int64_t> Value::as_integer() const {
  return std::visit(
      []<typename T>(const T& held) -> std::optional<std::int64_t> {
        if constexpr (std::integral<T> && !std::same_as<T, bool>) {
          if (std::in_range<std::int64_t>(held)) return static_cast<std::int64_t>(held);
        }
        return std::nullopt;
      },
      data);
}

bool Value::operator==(const Value& other) const { return data == other.data; }

const Value* find_field(const Table& table, std::string_view name) {
  const auto found = std::ranges::find(table, name, &Field::name);
  return found == table.end() ? nullptr : &found->value;
}

void overlay(Table& table, const Table& newer) {
  const std::vector<const Field*> sorted = sorted_by_name(newer);
  std::erase_if(table, [&sorted](const Field& field) {
    return std::ranges::binary_search(sorted, field.name, {}, &Field::name);
  });
  table.insert(table.end(), newer.begin(), newer.end());
}

bool equivalent(const Value& left, const Value& right) {
  if (const auto integer = left.as_integer()) return integer == right.as_integer();
  if (const auto real = as_real(left)) {
    // A binding that holds a NaN must still be found again to be removed.
    const auto other = as_real(right);
    return other && (*real == *other || (std::isnan(*real) && std::isnan(*other)));
  }
  if (left.data.index() != right.data.index()) return false;
  if (const auto* table = left.get_if<Table>()) return equivalent(*table, *right.get_if<Table>());
  if (const auto* array = left.get_if<Array>()) {
    return std::ranges::equal(*array, *right.get_if<Array>(),
                              [](const Value& a, const Value& b) { return equivalent(a, b); });
  }
  return left == right;
}

bool equivalent(const Table& left, const Table& right) {
  return left.size() == right.size() &&
         std::ranges::equal(sorted_by_name(left), sorted_by_name(right),
                            [](const Field* a, const Field* b) {
                              return a->name == b->name && equivalent(a->value, b->value);
                            });
}

std::optional<std::string> to_text(const Value& value) {
  using Text = std::optional<std::string>;
  return std::visit(
      Overloaded{
          [](Value::Null) -> Text { return ""; },
          [](Decimal decimal) -> Text { return decimal_text(decimal); },
          [](WallTime time) -> Text { return std::to_string(time.time_since_epoch().count()); },
          [](const std::string& text) -> Text { return text; },
          [](const Binary& binary) -> Text { return binary.bytes; },
          [](const Array&) -> Text { return std::nullopt; },
          [](const Table&) -> Text { return std::nullopt; },
          [](auto number) -> Text { return fmt::format("{}", number); },
      },
      value.data);
}

std::string_view type_name(const Value& value) {
  static constexpr std::array<std::string_view, std::variant_size_v<Value::Variant>> names{
      "void",      "bool",        "byte",    "unsignedbyte", "short", "unsignedshort",
      "signedint", "unsignedint", "long",    "long",         "float", "double",
      "decimal",   "timestamp",   "longstr", "binary",       "array", "table"};
  return names[value.data.index()];
}

}  // namespace koine
