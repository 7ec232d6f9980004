#include "cli/job_options.h"

#include <csignal>
#include <map>

#include "base/text.h"
#include "cli/numbers.h"

namespace koine::cli {

void add_url(CLI::App& command, const std::string& name, std::string& url) {
  command
      .add_option(name, url,
                  "redis://, amqp://, sqs://, sb://, pulsar://, kafka://, artemis:// or stomp://")
      ->required()
      ->type_name("")
      ->check(CLI::Validator(jobs::fault_in_url, ""));
}

CLI::Option* add_queue(CLI::App& command, const std::string& name, std::string& queue,
                       const std::string& help) {
  const auto check = [](const std::string& text) {
    return text.empty() ? "must not be empty" : "";
  };
  return command.add_option(name, queue, help)->type_name("NAME")->check(CLI::Validator(check, ""));
}

CLI::Option* add_time(CLI::App& command, const std::string& name, Millis& time,
                      const std::string& help) {
  const auto parse = [&time, name](const std::string& text) {
    const std::map<std::string_view, double> units{{"ms", 1},  {"", 1e3},    {"s", 1e3},
                                                   {"m", 6e4}, {"h", 3.6e6}, {"d", 8.64e7}};
    constexpr Millis time_max = std::chrono::years(10);
    double number = -1;
    const char* const last = text.data() + text.size();
    const auto unit = units.find({std::from_chars(text.data(), last, number).ptr, last});
    if (unit == units.end() || !(number >= 0 && number * unit->second <= time_max.count())) {
      throw CLI::ValidationError(
          name, "must be a time of up to ten years, such as 500ms, 1.5s, 10m or 2h");
    }
    time = Millis(std::llround(std::ceil(number * unit->second)));
  };
  return command.add_option_function<std::string>(name, parse, help)->type_name("TIME");
}

void add_limits(CLI::App& command, jobs::Limits& limits, const std::string& idle_help) {
  add_number(command, "--count", limits.count, 1, INT64_MAX, "Stop after this many messages");
  add_time(command, "--idle", limits.idle, idle_help);
}

ExitCode run_job_tool(const std::function<Result<void>()>& tool) {
  // Then a reader that has gone is an error, after which messages are given back.
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  const Result<void> outcome = tool();
  if (outcome) return ExitCode::Done;
  fmt::print(stderr, "koine: {}\n", printable(outcome.error().message));
  return ExitCode::Failed;
}

}  // namespace koine::cli
