#include "sdk/transport/warning.h"

#include <cstdio>
#include <mutex>
#include <tuple>

#include "base/text.h"
#include "koine/log.h"

namespace koine::sdk {
namespace {

struct Warnings {
  std::mutex mutex;
  std::function<void(std::string_view)> sink;
};

Warnings& warnings() {
  // Never destroyed, because a static producer or tracer may warn as the program ends.
  static auto* const instance = new Warnings;
  return *instance;
}

}  // namespace

void on_warning(std::function<void(std::string_view)> sink) {
  const std::scoped_lock lock(warnings().mutex);
  warnings().sink = std::move(sink);
}

void write_warning(std::string_view text) {
  const std::string line = printable(text);
  const std::scoped_lock lock(warnings().mutex);
  if (warnings().sink)
    warnings().sink(line);
  else
    std::ignore = std::fputs(fmt::format("koine: {}\n", line).c_str(), stderr);
}

}  // namespace koine::sdk
