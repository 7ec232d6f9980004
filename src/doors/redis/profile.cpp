#include "doors/redis/profile.h"

#include <algorithm>

namespace koine::redis {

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
