#pragma once

#include <cstdint>
#include <string_view>
#include <variant>

namespace koine {

/// One header of a message, as a filter sees it. Its views are borrowed from the raw message.
struct Property {
  using Missing = std::monostate;

  /// From a door whose headers are all text. It is whatever it is compared with, if it reads as
  /// that: `7` equals both the number 7 and the string "7".
  struct Untyped {
    std::string_view text;
  };

  /// Bytes, an array or a table, which no filter can read.
  struct Opaque {};

  std::variant<Missing, bool, std::int64_t, double, std::string_view, Untyped, Opaque> data;
};

}  // namespace koine
