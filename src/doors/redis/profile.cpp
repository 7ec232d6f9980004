#include "doors/redis/profile.h"

#include <algorithm>

#include "doors/redis/arguments.h"

namespace koine::redis {

Parsed<std::uint32_t> space_argument(std::string_view word) {
  const auto space = integer_argument(word);
  KOINE_TRY(space);
  if (!std::in_range<std::int32_t>(*space)) {
    return Refusal("ERR value is out of range, value must between -2147483648 and 2147483647");
  }
  if (*space < 0 || *space >= space_count) return Refusal("ERR DB index is out of range");
  return static_cast<std::uint32_t>(*space);
}

Outcome check_label(std::string_view what, std::string_view label) {
  constexpr std::size_t label_size_max = 1024;
  const std::string complaint = "ERR " + std::string(what) + " cannot ";
  if (std::ranges::any_of(label, [](char it) { return it < '!' || it > '~'; })) {
    return Refusal(complaint + "contain spaces, newlines or special characters.");
  }
  if (label.size() > label_size_max) return Refusal(complaint + "be longer than 1024 bytes.");
  return {};
}

}  // namespace koine::redis
