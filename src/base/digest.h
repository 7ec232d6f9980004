#pragma once

#include <array>

#include "base/bytes.h"

namespace koine {

using Md5Digest = std::array<char, 16>;
using Sha1Digest = std::array<char, 20>;
using Sha256Digest = std::array<char, 32>;

[[nodiscard]] Md5Digest md5(ByteView bytes);
[[nodiscard]] Sha1Digest sha1(ByteView bytes);
[[nodiscard]] Sha256Digest sha256(ByteView bytes);
[[nodiscard]] Sha256Digest hmac_sha256(ByteView key, ByteView bytes);

template <std::size_t Size>
[[nodiscard]] ByteView view_of(const std::array<char, Size>& bytes) {
  return {bytes.data(), Size};
}

}  // namespace koine
