#pragma once

#include <array>
#include <cstdint>

namespace koine::sqs {

using Uuid = std::array<char, 16>;

/// Looks random, and is the same for the same two numbers.
[[nodiscard]] Uuid uuid_from(std::uint64_t first, std::uint64_t second);

[[nodiscard]] std::array<char, 36> text_of(const Uuid& uuid);

}  // namespace koine::sqs
