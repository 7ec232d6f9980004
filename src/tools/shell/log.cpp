#include "tools/shell/log.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <ctime>
#include <system_error>

#include "base/text.h"

namespace koine::shell {
namespace {

struct Record {
  Severity severity;
  std::string text;
  Log::Place place;
};

/// The present time in UTC, by a format of `strftime`, and then its milliseconds.
std::string timestamp(const char* format) {
  timespec now{};
  ::clock_gettime(CLOCK_REALTIME, &now);
  std::tm parts{};
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), format, ::gmtime_r(&now.tv_sec, &parts));
  std::ranges::transform(text, text.begin(),
                         [](char c) { return static_cast<char>(std::toupper(c)); });
  return fmt::format("{}.{:03}", text.data(), now.tv_nsec / 1'000'000);
}

std::string expand(char specifier, const Record& record) {
  constexpr std::array severity_names{"DEBUG", "INFO", "WARN", "ERROR"};
  const std::string_view path = record.place.file_name();
  switch (specifier) {
    case 'd':
    case 'D': return timestamp("%d%b%Y_%H:%M:%S");
    case 'i':
    case 'I':
    case 'O': return timestamp("%Y-%m-%dT%H:%M:%S") + 'Z';
    case 'p':
    case 't': return std::to_string(::getpid());
    case 's': return severity_names.at(static_cast<std::size_t>(record.severity));
    case 'f': return std::string(path);
    case 'F': return std::string(path.substr(path.rfind('/') + 1));
    case 'l': return std::to_string(record.place.line());
    case 'c': return "BMQTOOL";
    case 'm': return record.text;
    case '%': return "%";
    default: return {'%', specifier};
  }
}

std::string render(std::string_view format, const Record& record) {
  std::string line;
  while (!format.empty()) {
    const std::string_view pair = format.substr(0, 2);
    if (pair.size() == 2 && pair[0] == '%') {
      line += expand(pair[1], record);
    } else if (pair == "\\n" || pair == "\\t") {
      line += pair[1] == 'n' ? '\n' : '\t';
    } else {
      line += pair[0];
      format.remove_prefix(1);
      continue;
    }
    format.remove_prefix(2);
  }
  if (!line.ends_with('\n')) line += '\n';
  return line;
}

}  // namespace

Result<void> Log::copy_to(const std::string& path) {
  file_.open(path, std::ios::app);
  if (file_) return {};
  return Failure{fmt::format("cannot write {}: {}", path, std::generic_category().message(errno))};
}

void Log::write(Severity severity, std::string_view text, std::span<const std::string> details,
                Place place) {
  Record record{severity, printable(text), place};
  for (const std::string& detail : details) record.text += '\n' + printable(detail);
  if (settings_.json) record.text = in_quotes(record.text);
  constexpr std::string_view json_format = R"({"time":"%I","severity":"%s","message":%m})";
  emit(severity, render(settings_.json ? json_format : settings_.format, record));
}

void Log::row(std::string_view text) {
  if (settings_.json) {
    info(text);
  } else {
    emit(Severity::Info, printable(text) + '\n');
  }
}

void Log::emit(Severity severity, const std::string& record) {
  if (severity >= settings_.verbosity) console_.print(record);
  if (file_.is_open()) file_ << record << std::flush;
}

}  // namespace koine::shell
