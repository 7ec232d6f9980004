#include "cli/options.h"

#include <algorithm>
#include <csignal>

#include "base/text.h"
#include "base/units.h"

namespace koine::cli {
namespace {

CLI::Validator not_empty() {
  return {[](const std::string& text) { return text.empty() ? "must not be empty" : ""; }, ""};
}

}  // namespace

CLI::Option* add_time(CLI::App& command, const std::string& name, Millis& time,
                      const std::string& help) {
  const auto parse = [&time, name](const std::string& text) {
    constexpr Millis time_max = std::chrono::years(10);
    double number = -1;
    const char* const last = text.data() + text.size();
    const std::string_view suffix(std::from_chars(text.data(), last, number).ptr, last);
    const auto* unit = std::ranges::find(time_units, suffix.empty() ? "s" : suffix, &Unit::name);
    const double millis =
        unit != time_units.end() ? number * static_cast<double>(unit->factor) : -1;
    if (!(millis >= 0 && millis <= time_max.count())) {
      throw CLI::ValidationError(
          name, "must be a time of up to ten years, such as 500ms, 1.5s, 10m or 2h");
    }
    time = Millis(std::llround(std::ceil(millis)));
  };
  return command.add_option_function<std::string>(name, parse, help)->type_name("TIME");
}

CLI::Option* add_text(CLI::App& command, const std::string& name, std::string& text,
                      const char* type, const std::string& help) {
  return command.add_option(name, text, help)->type_name(type)->check(not_empty());
}

CLI::Option* add_texts(CLI::App& command, const std::string& name, std::vector<std::string>& texts,
                       const char* type, const std::string& help) {
  return command.add_option(name, texts, help)
      ->type_name(type)
      ->allow_extra_args(false)
      ->check(not_empty());
}

ExitCode run_tool(const std::function<Result<void>()>& tool) {
  // Then a reader that has gone is an error, after which messages are given back.
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  const Result<void> outcome = tool();
  if (outcome) return ExitCode::Done;
  fmt::print(stderr, "koine: {}\n", printable(outcome.error().message));
  return ExitCode::Failed;
}

}  // namespace koine::cli
