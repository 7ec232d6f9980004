#pragma once

#include <boost/pfr/core.hpp>

#include <concepts>
#include <utility>

#include "wire/amqp10/item.h"

// Reads a described list into a struct. A field that is null or left out keeps its default.
namespace koine::amqp10 {

template <Composite T>
[[nodiscard]] bool read(const Item& item, T& composite);

namespace fields {

template <typename T, typename From>
bool assign(T& field, const std::optional<From>& value) {
  if (value) field = T{*value};
  return value.has_value();
}

inline bool get(const Item& item, bool& field) { return assign(field, item.as_bool()); }
inline bool get(const Item& item, std::string_view& field) { return assign(field, item.as_text()); }
inline bool get(const Item& item, Symbol& field) { return assign(field, item.as_text()); }
inline bool get(const Item& item, WallTime& field) { return assign(field, item.as_time()); }

inline bool get(const Item& item, Bytes& field) {
  field = {item.data};
  return item.is_binary() || item.is_string();
}

inline bool get(const Item& item, Encoded& field) {
  field = item.encoded();
  return true;
}

template <std::unsigned_integral T>
bool get(const Item& item, T& field) {
  const std::optional<std::uint64_t> number = item.as_unsigned();
  field = static_cast<T>(number.value_or(0));
  return number == field;
}

template <Composite T>
bool get(const Item& item, T& field) {
  return read(item, field);
}

template <typename T>
bool get(const Item& item, std::optional<T>& field) {
  return get(item, field.emplace());
}

}  // namespace fields

/// False if it is something else, or a field has the wrong type.
template <Composite T>
bool read(const Item& item, T& composite) {
  if (!item.is_list() || item.descriptor() != T::descriptor) return false;
  Elements elements(item);
  bool is_sound = true;
  if constexpr (!std::is_empty_v<T>) {
    boost::pfr::for_each_field(composite, [&](auto& field) {
      if (Item element; elements.next(element) && !element.is_null()) {
        is_sound &= fields::get(element, field);
      }
    });
  }
  return is_sound && !elements.has_failed();
}

template <Composite T>
[[nodiscard]] std::optional<T> read_as(const Item& item) {
  T composite;
  if (!read(item, composite)) return std::nullopt;
  return composite;
}

}  // namespace koine::amqp10
