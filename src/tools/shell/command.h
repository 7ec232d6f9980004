#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tools/shell/argument.h"

namespace koine::shell {

inline constexpr std::size_t line_size_max = 128 * mebibyte;

enum class Verb : std::uint8_t {
  /// A blank line or a comment.
  Nothing,
  Start,
  Stop,
  Open,
  Configure,
  Close,
  Post,
  List,
  Confirm,
  BatchPost,
  LoadPost,
  Help,
  Quit,
};

struct VerbEntry {
  std::string_view name;
  Verb verb;
  std::string_view summary;
  /// The arguments of a typical use, with `URI` in place of a queue's.
  std::string_view example{};
};

[[nodiscard]] std::span<const VerbEntry> verbs();

/// Null if there is none of that name.
[[nodiscard]] const VerbEntry* find_verb(std::string_view name);

/// One line of input. Its verb says which of the fields count.
struct Command {
  Verb verb = Verb::Nothing;
  bool async = false;
  std::string uri;
  std::string flags;
  Reading reading;
  std::vector<std::string> payload;
  std::string compression = "none";
  Table properties;
  std::string guid;
  Pace pace;
  std::string counter_name;
  std::string file;
  std::string help_topic;
};

/// What the verb of `command` takes. The targets are its fields.
[[nodiscard]] std::vector<Argument> arguments_of(Command& command);

/// Reads `verb key=value ...` from any bytes at all.
Result<Command> parse_command(std::string_view line);

/// As `[ async = false ]`. Long values are cut.
[[nodiscard]] std::string describe(Command command);

}  // namespace koine::shell
