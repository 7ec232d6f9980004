#include "tools/data/progress.h"

#include <fmt/core.h>

#include <cstdio>

#include "base/text.h"

namespace koine::data {

void Progress::add(std::uint64_t bytes) {
  constexpr std::uint64_t interval = 64 * mebibyte;
  const std::uint64_t before = bytes_;
  bytes_ += bytes;
  if (before / interval == bytes_ / interval) return;
  fmt::print(stderr, "koine: {}: {} MiB\n", printable(job_), bytes_ / mebibyte);
}

}  // namespace koine::data
