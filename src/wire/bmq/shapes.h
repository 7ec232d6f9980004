#pragma once

#include <optional>
#include <tuple>
#include <type_traits>
#include <variant>
#include <vector>

#include "wire/bmq/control.h"

// What the two encodings ask about the type of a field.
namespace koine::bmq {

template <typename T, template <typename...> typename Template>
inline constexpr bool is_a = false;
template <template <typename...> typename Template, typename... Arguments>
inline constexpr bool is_a<Template<Arguments...>, Template> = true;

/// Gives `variant` the first alternative whose `Choice` is wanted, and has `fill` fill it.
template <typename... Alternatives>
void choose(std::variant<UnknownChoice, Alternatives...>& variant, auto is_wanted, auto fill) {
  std::ignore = ((is_wanted(Alternatives::choice) &&
                  (fill(variant.template emplace<Alternatives>()), true)) ||
                 ...);
}

/// Calls `use` with the alternative that is held, unless that is unknown.
template <typename... Alternatives>
void with_choice(const std::variant<UnknownChoice, Alternatives...>& variant, auto use) {
  const auto use_if_held = [&](const auto* held) {
    if (held != nullptr) use(*held);
  };
  (use_if_held(std::get_if<Alternatives>(&variant)), ...);
}

/// A number that has no name gives `Enum`'s unknown value.
template <typename Enum>
Enum to_enum(std::int64_t number) {
  constexpr auto known = names_of(Enum{});
  if (number >= known.first && number < known.first + std::ssize(known.names)) {
    return static_cast<Enum>(number);
  }
  if constexpr (requires { Enum::Unknown; }) return Enum::Unknown;
  return Enum{};
}

}  // namespace koine::bmq
