#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string_view>

// The keys that an envelope may not have, as JSON pointers.

namespace koine::envelope {

inline constexpr std::array<std::string_view, 1> forbidden_at_top{"/timestamp"};
inline constexpr std::array<std::string_view, 4> forbidden_in_meta{
    "/meta/max_retries", "/meta/attempts", "/meta/source", "/meta/ts"};

/// The one of `pointers` that ends in `name`, or an empty one.
[[nodiscard]] inline std::string_view find_pointer(std::span<const std::string_view> pointers,
                                                   std::string_view name) {
  const auto found = std::ranges::find(pointers, name, [](std::string_view pointer) {
    return pointer.substr(pointer.rfind('/') + 1);
  });
  return found != pointers.end() ? *found : std::string_view();
}

}  // namespace koine::envelope
