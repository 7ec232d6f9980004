#pragma once

#include <array>

#include "base/bytes.h"

namespace koine::sqs {

using Md5 = std::array<char, 16>;
using Sha256 = std::array<char, 32>;

[[nodiscard]] Md5 md5(ByteView bytes);
[[nodiscard]] Sha256 sha256(ByteView bytes);
[[nodiscard]] Sha256 hmac_sha256(ByteView key, ByteView bytes);

template <std::size_t Size>
[[nodiscard]] ByteView view_of(const std::array<char, Size>& bytes) {
  return {bytes.data(), Size};
}

}  // namespace koine::sqs
