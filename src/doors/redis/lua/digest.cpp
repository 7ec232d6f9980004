#include "doors/redis/lua/digest.h"

#include <fmt/format.h>
#include <openssl/sha.h>

#include <array>

namespace koine::redis::lua {

std::string digest_of(ByteView bytes) {
  std::array<unsigned char, SHA_DIGEST_LENGTH> digest{};
  SHA1(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

}  // namespace koine::redis::lua
