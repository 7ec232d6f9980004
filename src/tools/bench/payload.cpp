#include "tools/bench/payload.h"

#include <algorithm>
#include <random>

#include "base/check.h"

namespace koine::bench {

Payload::Payload(std::size_t size) : blank_(size, '\0') {
  KOINE_CHECK(size >= Stamp::size);
  // Noise shows a shifted or zeroed block. A later run must be able to make the same noise.
  std::minstd_rand noise(static_cast<std::uint32_t>(size));
  std::generate(blank_.begin() + Stamp::size, blank_.end(),
                [&] { return static_cast<char>(noise() >> 8); });
}

}  // namespace koine::bench
