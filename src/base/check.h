#pragma once

namespace koine {

[[noreturn]] void fail_check(const char* condition, const char* file, int line);

}  // namespace koine

/// States an invariant. It stays on in release builds, so client input must never trip one.
#define KOINE_CHECK(condition)                       \
  (__builtin_expect(static_cast<bool>(condition), 1) \
       ? void()                                      \
       : ::koine::fail_check(#condition, __FILE__, __LINE__))

#define KOINE_UNREACHABLE() ::koine::fail_check("unreachable", __FILE__, __LINE__)
