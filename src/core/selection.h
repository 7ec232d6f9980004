#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "core/consumer.h"

namespace koine {

/// The consumers of one selection that have one priority.
struct Line {
  /// Those that may be ready, in the order of their turns.
  List<Consumer, InLine> waiting;
  std::size_t members = 0;
  std::size_t strict_members = 0;
};

/// How far a selection has looked through a lane's fresh, or returned, messages.
struct Search {
  /// Each ready message below this that the selection takes is in `found`.
  Offset end = 0;
  /// Some may have gone to other consumers since.
  OffsetSet found;
  /// Whether the pass that is under way counts for it.
  bool is_joined = false;
};

/// Which messages a selection takes.
struct Taste {
  Filter filter;
  ClientId not_from = 0;
  /// Its only consumer, if that has asked for messages to be resent to it.
  ConsumerId owner = 0;

  bool operator==(const Taste&) const = default;
};

/// The consumers of a group that take the same messages.
struct Selection {
  Taste taste;
  std::map<std::int32_t, Line, std::greater<>> lines;
  /// For each lane, that of its returned and that of its fresh messages. Kept by `Searcher`.
  std::vector<Search> searches;
  /// It left a message to a strict consumer, and so looks again when consumers come or go.
  bool has_deferred = false;

  /// The consumer whose turn it is, or null. Those that are full leave their line until woken.
  Consumer* next_ready() {
    for (auto& [priority, line] : lines) {
      for (; !line.waiting.empty(); line.waiting.pop_front()) {
        Consumer& consumer = line.waiting.front();
        if (consumer.has_credit() && consumer.sink->is_ready()) return &consumer;
      }
      if (line.strict_members > 0) break;
    }
    return nullptr;
  }

  [[nodiscard]] std::int32_t top_priority() const { return lines.begin()->first; }

  /// No consumer of a lower priority than this gets a message that the selection takes.
  [[nodiscard]] std::int32_t strict_priority() const {
    for (const auto& [priority, line] : lines) {
      if (line.strict_members > 0) return priority;
    }
    return INT32_MIN;
  }
};

}  // namespace koine
