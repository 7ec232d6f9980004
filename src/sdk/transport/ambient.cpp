#include "sdk/transport/ambient.h"

#include <sys/random.h>

#include <algorithm>
#include <cstdint>
#include <limits>

#include "base/check.h"
#include "base/hex.h"

namespace koine::sdk {

Millis time_until(Instant deadline) {
  return std::max(std::chrono::ceil<Millis>(deadline - instant_now()), Millis::zero());
}

// The kernel is asked each time: a generator of our own would repeat itself after a fork.
std::string random_hex(std::size_t byte_count) {
  std::string bytes(byte_count, '\0');
  KOINE_CHECK(getentropy(bytes.data(), bytes.size()) == 0);
  return to_hex(bytes);
}

std::string hyphenated(std::string hex) {
  for (const std::size_t at : {20, 16, 12, 8}) hex.insert(at, 1, '-');
  return hex;
}

std::string random_uuid() {
  std::string hex = random_hex(16);
  hex[12] = '4';
  hex[16] = "89ab"[std::string_view("0123456789abcdef").find(hex[16]) % 4];
  return hyphenated(std::move(hex));
}

double random_fraction() {
  std::uint32_t number = 0;
  KOINE_CHECK(getentropy(&number, sizeof number) == 0);
  return number / static_cast<double>(std::numeric_limits<std::uint32_t>::max());
}

}  // namespace koine::sdk
