#pragma once

#include <algorithm>
#include <charconv>
#include <concepts>
#include <optional>
#include <string>
#include <string_view>

namespace koine {

/// The whole of `text` as a decimal number, if it is one that fits.
template <std::integral T>
[[nodiscard]] std::optional<T> parse_integer(std::string_view text) {
  T value{};
  const char* const last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, value);
  if (error != std::errc() || end != last) return std::nullopt;
  return value;
}

/// Removes and gives what comes before the first `separator`, which goes too.
inline std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view first = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(first.size() + 1, text.size()));
  return first;
}

/// `text` with control characters written as `\xNN`, so that it stays on one line of a log.
[[nodiscard]] std::string printable(std::string_view text);

/// A client's name or value, as an error message shows it: printable, short, and in quotes.
[[nodiscard]] std::string in_quotes(std::string_view text);

/// At most `size_max` bytes of `text`, not cut inside a UTF-8 character.
[[nodiscard]] std::string_view shortened(std::string_view text, std::size_t size_max);

}  // namespace koine
