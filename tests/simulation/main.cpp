// Runs the real core, access layer and file journal on a fake disk and clock, one seed at a time.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>

#include "base/text.h"
#include "simulation/run.h"
#include "simulation/sabotage.h"

namespace koine::test {
namespace {

constexpr std::string_view usage = R"(usage: koine_simulation [OPTION]...
  --seeds COUNT       how many seeds to run (1000)
  --first SEED        the first of them (1)
  --seed SEED         replay one seed, and print all that happens in it
  --operations COUNT  the length of each run (600)
  --sabotage NAME     plant a bug, and succeed only if it is caught
)";

/// A long run that never met one of these proves less than it seems to.
constexpr std::uint64_t seeds_that_meet_all = 200;
constexpr const char* events_to_meet[] = {
    "amended messages",
    "cancelled schedules",
    "copies given up by age or size",
    "crashes during recovery",
    "damaged checkpoints",
    "damaged messages reported",
    "deferred messages taken by place",
    "drains on a full disk",
    "expired groups",
    "failed writes and syncs",
    "leases released by offset",
    "messages brought back by a rewind",
    "messages in added partitions",
    "messages read by offset",
    "publishers stopped by a full disk",
    "messages that waited for their key",
    "redriven messages",
    "renewed leases",
    "repeats that were dropped",
    "waits for ageing",
};

struct Options {
  std::uint64_t seeds = 1000;
  std::uint64_t first = 1;
  RunOptions run;
  const Sabotage* sabotage = nullptr;
};

std::optional<Options> parse(std::span<char*> arguments) {
  Options options;
  for (; arguments.size() >= 2; arguments = arguments.subspan(2)) {
    const std::string_view name = arguments[0];
    const std::string_view value = arguments[1];
    const auto number = parse_integer<std::uint64_t>(value);
    const auto sabotage = std::ranges::find(sabotages(), value, &Sabotage::name);
    if (name == "--sabotage" && sabotage != sabotages().end()) {
      options.sabotage = &*sabotage;
    } else if (name == "--seeds" && number) {
      options.seeds = *number;
    } else if (name == "--first" && number) {
      options.first = *number;
    } else if (name == "--operations" && number) {
      options.run.operations = *number;
    } else if (name == "--seed" && number) {
      options.first = *number;
      options.seeds = 1;
      options.run.is_traced = true;
    } else {
      return std::nullopt;
    }
  }
  if (!arguments.empty()) return std::nullopt;
  return options;
}

/// Made ahead, because a failed check or a sanitizer ends the process where little is safe to do.
std::string replay_hint;

void print_replay_hint(int signal) {
  std::ignore = ::write(STDERR_FILENO, replay_hint.data(), replay_hint.size());
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

std::optional<std::string> run(const Options& options, std::uint64_t seed, Tally& tally) {
  replay_hint = fmt::format("replay it with: koine_simulation --seed {} --operations {}{}{}\n",
                            seed, options.run.operations, options.sabotage ? " --sabotage " : "",
                            options.sabotage ? options.sabotage->name : "");
  TestBrokerOptions broker{.seed = seed};
  if (options.sabotage != nullptr) options.sabotage->plant(broker);
  return run_seed(std::move(broker), options.run, tally);
}

bool keeps_promises(const Options& options) {
  Tally tally;
  for (std::uint64_t seed = options.first; seed < options.first + options.seeds; ++seed) {
    if (const auto violation = run(options, seed, tally)) {
      fmt::print(stderr, "seed {} failed {}\n{}", seed, *violation, replay_hint);
      return false;
    }
  }
  fmt::print("{} seeds passed\n", options.seeds);
  for (const auto& [event, count] : tally) fmt::print("{:>10} {}\n", count, event);
  if (options.seeds < seeds_that_meet_all) return true;
  return std::ranges::all_of(events_to_meet, [&](const char* event) {
    if (!tally.contains(event)) fmt::print(stderr, "no seed met any {}\n", event);
    return tally.contains(event);
  });
}

bool catches_sabotage(const Options& options) {
  Tally tally;
  for (std::uint64_t seed = options.first; seed < options.first + options.seeds; ++seed) {
    const auto violation = run(options, seed, tally);
    if (!violation || violation->find(options.sabotage->symptom) == std::string::npos) continue;
    fmt::print("seed {} caught {} {}\n", seed, options.sabotage->name, *violation);
    return true;
  }
  fmt::print(stderr, "no seed caught {}\n", options.sabotage->name);
  return false;
}

}  // namespace
}  // namespace koine::test

/// Makes a sanitizer's report end in a signal, and so in the seed.
extern "C" const char* __asan_default_options();  // NOLINT(readability-identifier-naming)
extern "C" const char* __asan_default_options() { return "abort_on_error=1"; }

int main(int count, char** arguments) {
  using namespace koine::test;
  const auto options = parse(std::span(arguments, count).subspan(1));
  if (!options) {
    fmt::print(stderr, "{}", usage);
    return 2;
  }
  for (const int signal : {SIGABRT, SIGSEGV}) {
    // A sanitizer's own handler gives a better report, and then aborts.
    struct sigaction present{};
    sigaction(signal, nullptr, &present);
    if (present.sa_handler == SIG_DFL) std::signal(signal, print_replay_hint);
  }
  return (options->sabotage ? catches_sabotage(*options) : keeps_promises(*options)) ? 0 : 1;
}
