#pragma once

#include <array>
#include <functional>
#include <string_view>

#include "core/types.h"
#include "message/message.h"

namespace koine {

enum class ListEnd : std::uint8_t { Left, Right };

[[nodiscard]] constexpr ListEnd opposite(ListEnd end) {
  return end == ListEnd::Left ? ListEnd::Right : ListEnd::Left;
}

struct ListKey {
  /// Only space 0 shares its names with the queues of other doors.
  std::uint32_t space = 0;
  /// Any bytes.
  std::string_view name;
};

struct ElementId {
  Id lane = 0;
  Offset offset = 0;
};

using ListVersion = std::array<std::uint64_t, 4>;

/// What a queue keeps about its use as a list. It is stored field by field.
struct ListState {
  /// It has only been used as a list, so it goes when it is empty.
  bool is_private = false;
  /// Set by the first push or pop.
  std::optional<ListEnd> oldest_end;
  std::optional<WallTime> expiry;

  bool operator==(const ListState&) const = default;
};

/// Some workers wait on a second list, which has a token for each message of their queue. They keep
/// it in step themselves, and the host does so for all that others add or take.
struct TokenRule {
  /// Gives the name of a queue's second list, or an empty one. May be unset.
  std::function<std::string(std::string_view queue)> list_for;
  Format format{};
  std::string token;
};

}  // namespace koine
