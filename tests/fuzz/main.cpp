// One program for every target, since each link under the sanitizers is slow:
//   KOINE_FUZZ=TARGET build/sanitize/koine_fuzz [libFuzzer's options] [CORPUS]
// With KOINE_FUZZ_SEEDS=DIRECTORY it first writes the target's seeds there.
#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "fuzz/target.h"

namespace koine::fuzz {
namespace {

Target choose_target() {
  const char* wanted = std::getenv("KOINE_FUZZ");
  std::string names;
  for (const auto family : {wire_targets, filter_targets, amqp10_targets, bmq_targets, door_targets,
                            kafka_targets, lua_targets, pulsar_targets, resp_targets, shell_targets,
                            sqs_targets, storage_targets, envelope_targets, admin_targets}) {
    for (const Target& target : family()) {
      if (wanted != nullptr && target.name == wanted) return target;
      names += fmt::format(" {}", target.name);
    }
  }
  fmt::print(stderr, "set KOINE_FUZZ to one of:{}\n", names);
  std::exit(2);
}

const Target& chosen() {
  static const Target target = choose_target();
  return target;
}

void write_seeds(const std::filesystem::path& directory) {
  std::filesystem::create_directories(directory);
  std::size_t number = 0;
  for (const std::string& seed : chosen().seeds) {
    std::ofstream(directory / fmt::format("seed-{}", number++), std::ios::binary) << seed;
  }
}

}  // namespace
}  // namespace koine::fuzz

// NOLINTBEGIN(readability-identifier-naming): libFuzzer chose these names.
extern "C" int LLVMFuzzerInitialize(int*, char***) {
  koine::fuzz::chosen();
  if (const char* directory = std::getenv("KOINE_FUZZ_SEEDS")) koine::fuzz::write_seeds(directory);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  koine::fuzz::chosen().run({reinterpret_cast<const char*>(data), size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
