#pragma once

#include <nlohmann/json.hpp>

#include <algorithm>
#include <utility>

#include "wire/bmq/shapes.h"

// Control messages in JSON. A choice has no field of its own: its alternative's name stands among
// those of the struct that holds it.
namespace koine::bmq::json {

using Json = nlohmann::json;

template <typename T>
[[nodiscard]] bool read(const Json& from, T& value);

template <typename T>
bool read_field(const Json& object, std::string_view name, T& field) {
  if constexpr (is_a<T, std::variant>) {
    bool ok = true;
    // Some writers give the other alternatives as null.
    const auto is_given = [&](Choice choice) {
      const auto found = object.find(choice.name);
      return found != object.end() && !found->is_null();
    };
    choose(field, is_given,
           [&](auto& chosen) { ok = read_field(object, chosen.choice.name, chosen); });
    return ok;
  } else {
    const auto found = object.find(name);
    return found == object.end() || found->is_null() || read(*found, field);
  }
}

template <typename T>
bool read_scalar(const Json& from, T& value) {
  if constexpr (std::same_as<T, bool>) {
    if (!from.is_boolean()) return false;
    value = from.get<bool>();
    return true;
  } else if constexpr (std::is_enum_v<T>) {
    if (!from.is_string()) return false;
    constexpr auto known = names_of(T{});
    const auto found = std::ranges::find(known.names, from.get_ref<const std::string&>());
    value = to_enum<T>(known.first + (found - known.names.begin()));
    return true;
  } else {
    if (!from.is_number_integer()) return false;
    value = from.get<T>();
    return from.is_number_unsigned() ? std::in_range<T>(from.get<std::uint64_t>())
                                     : std::in_range<T>(from.get<std::int64_t>());
  }
}

template <typename T>
bool read(const Json& from, T& value) {
  if constexpr (is_a<T, std::optional>) {
    return read(from, value.emplace());
  } else if constexpr (std::same_as<T, std::string>) {
    if (from.is_string()) value = from.get_ref<const std::string&>();
    return from.is_string();
  } else if constexpr (std::is_scalar_v<T>) {
    return read_scalar(from, value);
  } else if constexpr (is_a<T, std::vector>) {
    return from.is_array() && std::all_of(from.begin(), from.end(), [&](const Json& item) {
             return read(item, value.emplace_back());
           });
  } else {
    bool ok = from.is_object();
    T::describe(value, [&](std::string_view name, auto& field) {
      ok = ok && read_field(from, name, field);
    });
    return ok;
  }
}

template <typename T>
[[nodiscard]] Json write(const T& value);

template <typename T>
void write_field(Json& object, std::string_view name, const T& field) {
  if constexpr (is_a<T, std::optional>) {
    if (field) write_field(object, name, *field);
  } else if constexpr (is_a<T, std::variant>) {
    with_choice(field, [&](const auto& held) { write_field(object, held.choice.name, held); });
  } else {
    object[std::string(name)] = write(field);
  }
}

template <typename T>
Json write(const T& value) {
  if constexpr (std::is_enum_v<T>) {
    constexpr auto known = names_of(T{});
    return known.names[static_cast<int>(value) - known.first];
  } else if constexpr (std::is_scalar_v<T> || std::same_as<T, std::string>) {
    return value;
  } else if constexpr (is_a<T, std::vector>) {
    Json array = Json::array();
    for (const auto& item : value) array.push_back(write(item));
    return array;
  } else {
    Json object = Json::object();
    T::describe(
        value, [&](std::string_view name, const auto& field) { write_field(object, name, field); });
    return object;
  }
}

}  // namespace koine::bmq::json
