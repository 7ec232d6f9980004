#pragma once

#include <span>

#include "cli/command.h"

namespace koine::cli {

/// `koine complete WORD...`, which the shells' completions call. Prints each command or option
/// that could take the last word's place, with a tab and its description.
void print_completions(const CLI::App& app, std::span<char* const> words);

}  // namespace koine::cli
