#pragma once

#include <span>
#include <string_view>

#include "base/bytes.h"

namespace koine::admin {

/// A file that is built into the program.
struct Asset {
  /// As in a URL.
  std::string_view path;
  ByteView bytes;
};

/// The console, its chart library and the API's description.
[[nodiscard]] std::span<const Asset> assets();

}  // namespace koine::admin
