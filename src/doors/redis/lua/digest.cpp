#include "doors/redis/lua/digest.h"

#include <fmt/format.h>

#include <bit>

#include "base/digest.h"

namespace koine::redis::lua {

std::string digest_of(ByteView bytes) {
  const auto digest = std::bit_cast<std::array<unsigned char, sizeof(Sha1Digest)>>(sha1(bytes));
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

}  // namespace koine::redis::lua
