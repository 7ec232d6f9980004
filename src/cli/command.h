#pragma once

#include <cstdint>
#include <functional>

// Declared here because CLI11's header takes seconds to compile.
namespace CLI {
class App;
}

namespace koine::cli {

enum class ExitCode : std::uint8_t { Done = 0, Failed = 1, WrongUsage = 2 };

/// A subcommand of `koine`: its options, and what to do once they have been parsed.
struct Command {
  CLI::App* options = nullptr;
  std::function<ExitCode()> run;
};

}  // namespace koine::cli
