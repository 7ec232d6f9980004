#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string_view>
#include <utility>

namespace koine::log {

enum class Level : std::uint8_t { Debug, Info, Warning, Error, Off };

enum class Style : std::uint8_t { Text, Json };

void set_level(Level level);
void set_style(Style style);

/// Writes one line to standard error. Control characters are escaped, so clients' text is safe.
void write(Level level, fmt::string_view format, fmt::format_args arguments);

template <typename... Args>
void debug(fmt::format_string<Args...> format, Args&&... arguments) {
  write(Level::Debug, format, fmt::make_format_args(arguments...));
}

template <typename... Args>
void info(fmt::format_string<Args...> format, Args&&... arguments) {
  write(Level::Info, format, fmt::make_format_args(arguments...));
}

template <typename... Args>
void warning(fmt::format_string<Args...> format, Args&&... arguments) {
  write(Level::Warning, format, fmt::make_format_args(arguments...));
}

template <typename... Args>
void error(fmt::format_string<Args...> format, Args&&... arguments) {
  write(Level::Error, format, fmt::make_format_args(arguments...));
}

}  // namespace koine::log
