#pragma once

#include <fmt/core.h>

#include <string_view>

namespace koine::sdk {

/// Goes where `on_warning` says. Control characters are escaped, so a message's text is safe here.
void write_warning(std::string_view text);

template <typename... Args>
void warn(fmt::format_string<Args...> format, Args&&... arguments) {
  write_warning(fmt::vformat(format, fmt::make_format_args(arguments...)));
}

}  // namespace koine::sdk
