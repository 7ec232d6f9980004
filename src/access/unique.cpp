#include "access/unique.h"

#include <sodium.h>

#include <array>

namespace koine {

std::string unique_name(std::string_view prefix) {
  constexpr int variant = sodium_base64_VARIANT_URLSAFE_NO_PADDING;
  std::array<unsigned char, 16> random{};
  randombytes_buf(random.data(), random.size());
  std::array<char, 23> text{};
  return std::string(prefix) +
         sodium_bin2base64(text.data(), text.size(), random.data(), random.size(), variant);
}

std::int64_t unique_number() {
  std::uint64_t random = 0;
  randombytes_buf(&random, sizeof random);
  return static_cast<std::int64_t>(random >> 2) + 1;
}

}  // namespace koine
