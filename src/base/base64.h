#pragma once

#include <optional>
#include <string>

#include "base/bytes.h"

namespace koine {

[[nodiscard]] std::string encode_base64(ByteView bytes);
/// Takes the standard alphabet, padded or not.
[[nodiscard]] std::optional<std::string> decode_base64(std::string_view text);

}  // namespace koine
