#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace koine::test {

/// The broker broke a promise. It ends the run of one seed.
struct Violation : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <typename... Args>
void require(bool holds, fmt::format_string<Args...> complaint, Args&&... arguments) {
  if (!holds) throw Violation(fmt::format(complaint, std::forward<Args>(arguments)...));
}

}  // namespace koine::test
