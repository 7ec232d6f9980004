#pragma once

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <charconv>

#include "base/result.h"
#include "base/time.h"
#include "cli/command.h"

namespace koine::cli {

/// CLI11's own range check lets "nan" through, and takes -1 for a huge unsigned number.
template <typename Number>
CLI::Option* add_number(CLI::App& command, const std::string& name, Number& number,
                        std::type_identity_t<Number> min, std::type_identity_t<Number> max,
                        const std::string& help) {
  const auto parse = [&number, name, min, max](const std::string& text) {
    const char* const last = text.data() + text.size();
    const auto [end, error] = std::from_chars(text.data(), last, number);
    if (error == std::errc() && end == last && number >= min && number <= max) return;
    throw CLI::ValidationError(name, fmt::format("must be a number from {} to {}", min, max));
  };
  CLI::Option* const option = command.add_option_function<std::string>(name, parse, help);
  if (number >= min) option->default_str(fmt::format("{}", number));
  return option->type_name("N");
}

/// Takes seconds, or a number and one of `ms`, `s`, `m`, `h` and `d`.
CLI::Option* add_time(CLI::App& command, const std::string& name, Millis& time,
                      const std::string& help);

// These refuse an empty value. It is most often a shell variable that was not set, and must not
// widen a command to every message.

CLI::Option* add_text(CLI::App& command, const std::string& name, std::string& text,
                      const char* type, const std::string& help);
CLI::Option* add_texts(CLI::App& command, const std::string& name, std::vector<std::string>& texts,
                       const char* type, const std::string& help);

/// Runs the tool, and reports its failure.
[[nodiscard]] ExitCode run_tool(const std::function<Result<void>()>& tool);

}  // namespace koine::cli
