#pragma once

#include <span>
#include <tuple>
#include <vector>

#include "core/roster.h"

namespace koine {

/// Whether the selection takes the message, in all that its filter cannot say.
[[nodiscard]] bool is_willing(const Selection& selection, const Lane& lane, Offset offset,
                              const StoredMessage& message);

/// Finds the messages that each selection of a group takes. One pass over a lane serves all the
/// selections that have come as far, and none looks at a message twice. So messages that nobody
/// takes, or whose takers are full, are put aside at no cost to those behind them.
class Searcher {
 public:
  using Takers = std::span<Selection* const>;

  /// A selection's next message, or else the next that it has not looked at.
  struct Lead {
    Selection* selection = nullptr;
    Lane* lane = nullptr;
    /// Of its lane.
    std::size_t rank = 0;
    bool is_fresh = false;
    Offset offset = 0;
    bool is_found = false;

    [[nodiscard]] OffsetSet& offsets() const { return is_fresh ? lane->fresh : lane->returned; }
    /// That of any selection of the group, through the same messages.
    [[nodiscard]] Search& search_of(Selection& whose) const {
      std::size_t pair = lane->slot();
      if (whose.taste.partition) pair = whose.taste.covers(lane->slot()) ? 0 : 1;
      return whose.searches[(2 * pair) + (is_fresh ? 1 : 0)];
    }
    [[nodiscard]] auto order() const { return std::tuple(rank, is_fresh, offset); }
  };

  struct Pass {
    std::size_t work = 0;
    /// It stopped at a message that is being read.
    bool is_loading = false;
  };

  Searcher(const Context& context, const Roster& roster) : context_(context), roster_(roster) {}

  /// Takes note of the selections and the returned messages that are new. Comes before the rest.
  static void prepare(Group& group);
  [[nodiscard]] static std::optional<Lead> lead_of(Group& group, Selection& selection);
  /// Looks at a bounded number of messages. Requires: the lead is not found.
  Pass look_on(const Lead& lead);

  /// The selections that take a ready message. Valid until the next call. Nothing if finding them
  /// is more than a turn's work, which later calls go on with.
  std::optional<Takers> takers_of(const Lead& place, const StoredMessage& message);
  /// What `takers_of` has cost since the last call, counted in ordinary messages.
  std::size_t take_effort() { return std::exchange(effort_, 0) / effort_per_message; }

 private:
  static constexpr std::size_t effort_per_message = 32;

  void note(const Lead& place, Takers takers, std::size_t found_max);

  const Context& context_;
  const Roster& roster_;
  std::vector<Selection*> takers_;
  std::size_t effort_ = 0;
};

}  // namespace koine
