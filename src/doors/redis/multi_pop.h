#pragma once

#include "doors/redis/call.h"

namespace koine::redis {

/// What LMPOP, ZMPOP and their blocking forms are asked.
struct MultiPop {
  Arguments names;
  /// Which of the two words that name an end was given.
  std::size_t end = 0;
  std::uint64_t count = 1;
  /// Only for a command that blocks.
  std::optional<Millis> timeout;
};

[[nodiscard]] Parsed<MultiPop> read_multi_pop(Call& call,
                                              std::initializer_list<std::string_view> ends);

}  // namespace koine::redis
