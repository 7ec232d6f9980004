#pragma once

#include <vector>

#include "core/consumer.h"

namespace koine {

/// How far a selection has looked through a lane's fresh, or returned, messages.
struct Search {
  /// Each ready message below this that the selection takes is in `found`.
  Offset end = 0;
  /// Some may have gone to other consumers since.
  OffsetSet found;
  /// Whether the pass that is under way counts for it.
  bool is_joined = false;
};

/// Which messages a selection takes, and before whom.
struct Taste {
  std::int32_t priority = 0;
  Filter filter;
  ClientId not_from = 0;
  /// Its only consumer, if messages are kept for that one or from it.
  ConsumerId owner = 0;
  std::optional<std::uint32_t> partition;

  [[nodiscard]] bool is_selective() const {
    return !filter.takes_everything() || not_from != 0 || owner != 0 || partition;
  }
  [[nodiscard]] bool covers(std::uint32_t slot) const { return partition.value_or(slot) == slot; }
  bool operator==(const Taste&) const = default;
};

/// The consumers of a group that have the same taste, and so take turns.
struct Selection {
  Taste taste;
  /// See `Taste::owner`.
  const Consumer* owner = nullptr;
  /// Those that may be ready, in the order of their turns.
  List<Consumer, InLine> line;
  std::size_t members = 0;
  /// While there is one, no lower priority gets a message that the selection takes.
  std::size_t strict_members = 0;
  /// For each lane, that of its returned and that of its fresh messages. All the lanes that it does
  /// not cover share one pair, which means nothing. Kept by `Searcher`.
  std::vector<Search> searches;
  /// It left a message to a strict consumer, and so looks again when one goes.
  bool has_deferred = false;

  /// The consumer whose turn it is, or null. Those that are full leave the line until woken.
  Consumer* next_ready() {
    for (; !line.empty(); line.pop_front()) {
      Consumer& consumer = line.front();
      if (consumer.has_credit() && consumer.sink->is_ready()) return &consumer;
    }
    return nullptr;
  }
};

}  // namespace koine
