#pragma once

#include <cstdlib>
#include <string>

#include "base/time.h"

// What a program takes from the machine that it runs on.

namespace koine {

[[nodiscard]] inline Instant instant_now() { return std::chrono::steady_clock::now(); }

[[nodiscard]] inline WallTime wall_now() {
  return std::chrono::floor<Millis>(std::chrono::system_clock::now());
}

/// Empty if it is not set.
[[nodiscard]] inline std::string environment_variable(const std::string& name) {
  const char* const value = std::getenv(name.c_str());
  return value != nullptr ? value : "";
}

}  // namespace koine
