#include "doors/redis/arithmetic.h"

#include <cmath>

#include "wire/resp/numbers.h"

namespace koine::redis {

Parsed<std::int64_t> checked_sum(std::int64_t left, std::int64_t right) {
  std::int64_t sum = 0;
  if (__builtin_add_overflow(left, right, &sum)) {
    return Refusal("ERR increment or decrement would overflow");
  }
  return sum;
}

Parsed<std::string> decimal_sum(long double left, long double right) {
  const long double sum = left + right;
  if (!std::isfinite(sum)) return Refusal("ERR increment would produce NaN or Infinity");
  return resp::to_decimal_text(sum);
}

}  // namespace koine::redis
