#pragma once

#include <utility>

#include "base/buffer.h"
#include "wire/bmq/shapes.h"

// Control messages in the Basic Encoding Rules, as Bloomberg's libraries use them.
namespace koine::bmq::ber {

struct Element {
  std::uint32_t number = 0;
  /// Its tag is a field's number, and not a universal type.
  bool is_field = false;
  bool is_constructed = false;
  ByteView content;
};

/// The identifier of a message and of each item of an array.
inline constexpr std::uint8_t sequence = 0x30;

/// Removes the first element from `input`.
[[nodiscard]] std::optional<Element> take_element(ByteView& input);
[[nodiscard]] std::optional<std::int64_t> read_integer(const Element& element);

void write_primitive(Buffer& out, std::uint32_t number, ByteView content);
void write_integer(Buffer& out, std::uint32_t number, std::int64_t value);

template <typename T>
[[nodiscard]] bool read(const Element& element, T& value);

/// Reads one element of an array, a choice or a struct.
template <typename T>
bool read_part(const Element& part, T& whole) {
  bool ok = true;
  if constexpr (is_a<T, std::vector>) {
    ok = read(part, whole.emplace_back());
  } else if constexpr (is_a<T, std::variant>) {
    choose(
        whole, [&](Choice choice) { return part.is_field && choice.number == part.number; },
        [&](auto& chosen) { ok = read(part, chosen); });
  } else {
    std::uint32_t number = 0;
    T::describe(whole, [&](std::string_view, auto& field) {
      if (number++ == part.number && part.is_field) ok = read(part, field);
    });
  }
  return ok;
}

template <typename T>
bool read(const Element& element, T& value) {
  if constexpr (is_a<T, std::optional>) {
    return read(element, value.emplace());
  } else if constexpr (std::same_as<T, std::string>) {
    value = element.content;
    return !element.is_constructed;
  } else if constexpr (std::is_scalar_v<T>) {
    const std::optional<std::int64_t> number = read_integer(element);
    if (!number) return false;
    if constexpr (std::is_enum_v<T>) {
      value = to_enum<T>(*number);
    } else {
      value = static_cast<T>(*number);
      if constexpr (!std::same_as<T, bool>) return std::in_range<T>(*number);
    }
    return true;
  } else {
    for (ByteView rest = element.content; element.is_constructed && !rest.empty();) {
      const std::optional<Element> part = take_element(rest);
      if (!part || !read_part(*part, value)) return false;
    }
    return element.is_constructed;
  }
}

template <typename T>
void write_field(Buffer& out, std::uint32_t number, const T& value);

template <typename T>
void write_constructed(Buffer& out, std::uint32_t identifier, const T& value) {
  out.put(static_cast<std::uint16_t>(identifier << 8 | 0x80));
  if constexpr (is_a<T, std::vector>) {
    for (const auto& item : value) write_constructed(out, sequence, item);
  } else if constexpr (is_a<T, std::variant>) {
    with_choice(value, [&](const auto& chosen) { write_field(out, chosen.choice.number, chosen); });
  } else {
    std::uint32_t number = 0;
    T::describe(value,
                [&](std::string_view, const auto& field) { write_field(out, number++, field); });
  }
  out.put<std::uint16_t>(0);
}

template <typename T>
void write_field(Buffer& out, std::uint32_t number, const T& value) {
  if constexpr (is_a<T, std::optional>) {
    if (value) write_field(out, number, *value);
  } else if constexpr (std::same_as<T, std::string>) {
    write_primitive(out, number, value);
  } else if constexpr (std::is_scalar_v<T>) {
    write_integer(out, number, static_cast<std::int64_t>(value));
  } else {
    write_constructed(out, 0xa0 | number, value);
  }
}

}  // namespace koine::bmq::ber
