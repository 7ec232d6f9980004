#pragma once

#include <cstdint>

#include "base/bytes.h"
#include "doors/redis/refusal.h"

namespace koine::redis {

/// Matches names against patterns with `*`, `?`, `[a-z]`, `[^a]` and `\`, for one command. Its work
/// is bounded by the size of what it is shown.
class Globber {
 public:
  [[nodiscard]] bool matches(ByteView pattern, ByteView name);
  /// Refuses if it gave up on any name.
  Outcome check() const;

 private:
  std::int64_t steps_left_ = 16 * mebibyte;
};

}  // namespace koine::redis
