#pragma once

#include <algorithm>
#include <deque>
#include <optional>
#include <span>

#include "core/offset_set.h"

namespace koine {

/// The order of a lane's fresh messages, once that is not the order of their offsets. Its runs may
/// still name messages that have gone, so each call is told which are `fresh`.
class Arrangement {
 public:
  /// In the order of the offsets.
  explicit Arrangement(const OffsetSet& fresh);
  /// Nothing unless the runs name each of `fresh` once, and nothing else.
  static std::optional<Arrangement> restore(std::span<const Run> runs, OffsetSet fresh);

  /// Requires: `prune` has followed each removal.
  [[nodiscard]] Offset first() const { return runs_.front().first; }
  [[nodiscard]] bool ends_with(Offset offset) const { return runs_.back().end == offset + 1; }

  /// Requires: it is higher than any before it.
  void append(Offset offset);
  /// Moves the last message to just before or after `anchor`. Requires: `anchor` is another one.
  void move_last(Offset anchor, bool goes_after);
  /// False if what is left is in the order of its offsets, so that this is needed no more.
  [[nodiscard]] bool prune(const OffsetSet& fresh);

  /// Calls `visit(Run)` until it returns false, and then returns false too.
  template <typename Visit>
  bool for_each_run(const OffsetSet& fresh, bool from_first, Visit visit) const {
    const auto visit_fresh = [&](Run run) { return fresh.for_each_run(run, from_first, visit); };
    return from_first ? std::ranges::all_of(runs_, visit_fresh)
                      : std::all_of(runs_.rbegin(), runs_.rend(), visit_fresh);
  }

 private:
  Arrangement() = default;

  std::deque<Run> runs_;
};

}  // namespace koine
