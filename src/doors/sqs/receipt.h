#pragma once

#include <array>
#include <optional>

#include "core/types.h"

namespace koine::sqs {

/// What a receipt handle holds, so that the door need remember nothing about it.
struct Receipt {
  LeaseToken lease;
  WallTime received_at;
};

/// A handle is these bytes in hexadecimal.
[[nodiscard]] std::array<char, 36> to_bytes(const Receipt& receipt);
[[nodiscard]] std::optional<Receipt> parse_receipt(std::string_view handle);

}  // namespace koine::sqs
