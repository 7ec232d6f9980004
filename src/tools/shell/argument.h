#pragma once

#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/result.h"
#include "message/value.h"
#include "tools/shell/settings.h"

namespace koine::shell {

struct Bounded {
  std::int64_t* number;
  std::int64_t min;
  std::int64_t max;
};

/// A named value that a command or the program takes, and the variable that receives it.
struct Argument {
  std::string_view name;
  std::variant<bool*, std::string*, Bounded, std::vector<std::string>*, Table*,
               std::vector<Subscription>*>
      target;
  std::string_view help;
  /// Its spellings as an option of the program.
  std::string_view flags{};
};

/// Sets `argument` from JSON.
Result<void> assign_json(const Argument& argument, std::string_view json);

/// As `assign_json`, but takes a string as it stands, with no quotes.
Result<void> assign_word(const Argument& argument, std::string_view word);

/// Sets those of `arguments` that a JSON object names.
Result<void> assign_object(std::span<const Argument> arguments, std::string_view json);

/// The present values, in the form that `assign_json` and `assign_object` read.
[[nodiscard]] std::string to_json(const Argument& argument);
[[nodiscard]] std::string to_json(std::span<const Argument> arguments);

/// `text` as a JSON string.
[[nodiscard]] std::string in_quotes(std::string_view text);

/// The argument of that name. A failure lists the names that there are.
Result<const Argument*> find_argument(std::span<const Argument> arguments, std::string_view name);

}  // namespace koine::shell
