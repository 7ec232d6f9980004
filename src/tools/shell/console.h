#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/result.h"
#include "tools/shell/help.h"

namespace koine::shell {

/// Standard input and output.
class Console {
 public:
  struct Hooks {
    /// Does other work for a moment, and says whether standard input has become readable.
    std::function<bool()> await_input;
    std::function<Completion(std::string_view typed)> complete;
  };

  virtual ~Console() = default;

  /// Empty at the end of the input, or once the program is asked to leave. After a failure the
  /// next line can still be read.
  virtual Result<std::optional<std::string>> read_line(const Hooks& hooks) = 0;

  /// Writes at once. May be called from a hook.
  virtual void print(std::string_view lines) = 0;
};

/// For pipes and files: no prompt and no editing.
[[nodiscard]] std::unique_ptr<Console> make_plain_console();

/// With editing, completion and history. What is printed goes above the line being typed.
[[nodiscard]] std::unique_ptr<Console> make_terminal_console();

}  // namespace koine::shell
