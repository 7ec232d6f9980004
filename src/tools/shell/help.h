#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tools/shell/command.h"

namespace koine::shell {

/// The lines that list all commands, and those that explain one.
[[nodiscard]] std::vector<std::string> overview();
[[nodiscard]] std::vector<std::string> explain(const VerbEntry& entry);

struct Completion {
  /// What can be added for certain.
  std::string addition;
  /// The words that the line may go on with.
  std::vector<std::string> choices;
};

/// How the last word of `typed` may go on, given the queues that are open.
[[nodiscard]] Completion complete(std::string_view typed, std::span<const std::string> open_uris);

}  // namespace koine::shell
