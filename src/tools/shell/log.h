#pragma once

#include <cstdint>
#include <fstream>
#include <source_location>
#include <span>
#include <string>
#include <string_view>

#include "base/result.h"
#include "tools/shell/console.h"

namespace koine::shell {

enum class Severity : std::uint8_t { Debug, Info, Warning, Error, Silent };

struct LogSettings {
  /// In BlazingMQ's notation, such as `%d %s %m\n`.
  std::string format;
  Severity verbosity = Severity::Info;
  bool json = false;
  /// Whether each PUSH and ACK is shown.
  bool dump_messages = false;
};

/// All that the shell prints. Every text is escaped here, so callers may pass any bytes.
class Log {
 public:
  using Place = std::source_location;

  Log(Console& console, LogSettings settings) : console_(console), settings_(std::move(settings)) {}

  /// Also appends to a file, and there leaves nothing out.
  Result<void> copy_to(const std::string& path);

  /// `details` are further lines of the same record.
  void write(Severity severity, std::string_view text, std::span<const std::string> details = {},
             Place place = Place::current());

  void info(std::string_view text, Place place = Place::current()) {
    write(Severity::Info, text, {}, place);
  }

  void error(std::string_view text, Place place = Place::current()) {
    write(Severity::Error, text, {}, place);
  }

  /// The level of a record about one message, and whether any such record would be kept.
  [[nodiscard]] Severity message_severity() const {
    return settings_.dump_messages ? Severity::Info : Severity::Debug;
  }
  [[nodiscard]] bool wants_messages() const {
    return message_severity() >= settings_.verbosity || file_.is_open();
  }

  /// A row of a table, which takes no format.
  void row(std::string_view text);

 private:
  void emit(Severity severity, const std::string& record);

  Console& console_;
  LogSettings settings_;
  std::ofstream file_;
};

}  // namespace koine::shell
