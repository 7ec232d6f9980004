#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/time.h"

namespace koine {

/// How deeply arrays and tables may nest. Every decoder of values enforces it.
inline constexpr int value_depth_max = 32;

struct Value;
struct Field;

using Array = std::vector<Value>;
/// Ordered, and a name may repeat.
using Table = std::vector<Field>;

/// Bytes that the sender marked as not being text.
struct Binary {
  std::string bytes;
  bool operator==(const Binary&) const = default;
};

/// `unscaled` divided by ten to the power of `scale`.
struct Decimal {
  std::uint8_t scale = 0;
  std::int32_t unscaled = 0;
  bool operator==(const Decimal&) const = default;
};

/// A typed header or argument. The order of the alternatives is part of the disk format.
struct Value {
  using Null = std::monostate;
  using Variant = std::variant<Null, bool, std::int8_t, std::uint8_t, std::int16_t, std::uint16_t,
                               std::int32_t, std::uint32_t, std::int64_t, std::uint64_t, float,
                               double, Decimal, WallTime, std::string, Binary, Array, Table>;
  Variant data;

  template <typename T>
  [[nodiscard]] const T* get_if() const {
    return std::get_if<T>(&data);
  }

  /// An integer of any width, if it fits.
  [[nodiscard]] std::optional<std::int64_t> as_integer() const;

  /// Same type and same value.
  bool operator==(const Value& other) const;
};

struct Field {
  std::string name;
  Value value;
  bool operator==(const Field&) const = default;
};

/// The first field of that name, or null.
[[nodiscard]] const Value* find_field(const Table& table, std::string_view name);

/// Puts `newer` at the end of `table`, in place of the fields of the same names.
void overlay(Table& table, const Table& newer);

/// Equality as a user means it: the width of a number and the order of a table do not matter.
[[nodiscard]] bool equivalent(const Value& left, const Value& right);
[[nodiscard]] bool equivalent(const Table& left, const Table& right);

/// How a door with only text headers shows a value. Arrays and tables have no such form.
[[nodiscard]] std::optional<std::string> to_text(const Value& value);

/// The name of a value's type in error texts, as RabbitMQ's clients know it.
[[nodiscard]] std::string_view type_name(const Value& value);

}  // namespace koine
