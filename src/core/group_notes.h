#pragma once

#include <optional>
#include <string>

#include "base/text.h"

namespace koine {

inline constexpr std::string_view group_notes_start = "group/";

/// A queue's notes whose names start with this go when that group does. The size keeps a slash in
/// the group's name from meaning anything.
[[nodiscard]] inline std::string group_note_prefix(std::string_view group) {
  return std::string(group_notes_start) + std::to_string(group.size()) + "/" + std::string(group) +
         "/";
}

struct GroupNoteName {
  std::string_view group;
  /// What follows the prefix.
  std::string_view rest;
};

[[nodiscard]] inline std::optional<GroupNoteName> split_group_note(std::string_view name) {
  if (!name.starts_with(group_notes_start)) return std::nullopt;
  name.remove_prefix(group_notes_start.size());
  const std::size_t slash = name.find('/');
  const auto size = parse_integer<std::uint16_t>(name.substr(0, slash));
  if (slash == std::string_view::npos || !size || name.size() < slash + *size + 2)
    return std::nullopt;
  return GroupNoteName{name.substr(slash + 1, *size), name.substr(slash + *size + 2)};
}

}  // namespace koine
