#include "base/check.h"

#include <fmt/core.h>

#include <cstdio>
#include <cstdlib>

namespace koine {

void fail_check(const char* condition, const char* file, int line) {
  fmt::print(stderr, "koine: internal error at {}:{}: {}\n", file, line, condition);
  std::abort();
}

}  // namespace koine
