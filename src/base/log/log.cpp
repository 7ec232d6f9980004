#include "base/log/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <iomanip>
#include <sstream>

#include "base/check.h"
#include "base/text.h"

namespace koine::log {
namespace {

constexpr const char* text_pattern = "%Y-%m-%dT%H:%M:%S.%eZ %l: %v";
constexpr const char* json_pattern =
    R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l","message":%v})";

/// Set before any other thread starts.
bool is_json = false;

spdlog::logger& logger() {
  static spdlog::logger instance = [] {
    spdlog::logger made("koine", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made.set_pattern(text_pattern, spdlog::pattern_time_type::utc);
    return made;
  }();
  return instance;
}

spdlog::level::level_enum to_spdlog(Level level) {
  switch (level) {
    case Level::Debug: return spdlog::level::debug;
    case Level::Info: return spdlog::level::info;
    case Level::Warning: return spdlog::level::warn;
    case Level::Error: return spdlog::level::err;
    case Level::Off: return spdlog::level::off;
  }
  KOINE_UNREACHABLE();
}

}  // namespace

void set_style(Style style) {
  is_json = style == Style::Json;
  logger().set_pattern(is_json ? json_pattern : text_pattern, spdlog::pattern_time_type::utc);
}

void set_level(Level level) { logger().set_level(to_spdlog(level)); }

void write(Level level, fmt::string_view format, fmt::format_args arguments) {
  if (!logger().should_log(to_spdlog(level))) return;
  const std::string line = printable(fmt::vformat(format, arguments));
  // What is printable needs only its quotes and backslashes escaped.
  logger().log(to_spdlog(level),
               is_json ? (std::ostringstream() << std::quoted(line)).str() : line);
}

}  // namespace koine::log
