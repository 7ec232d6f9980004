#pragma once

#include <vector>

#include "core/handover.h"
#include "core/searcher.h"

namespace koine {

/// Serves a group whose consumers do not all take every message. Each message goes, in the order of
/// the queue, to the ready consumer of the highest priority that takes it.
class Matchmaker {
 public:
  struct Round {
    std::size_t work = 0;
    /// Another round may get further.
    bool has_moved = false;
    bool is_loading = false;
  };

  Matchmaker(const Context& context, const Roster& roster, Handover& handover)
      : context_(context), handover_(handover), searcher_(context, roster) {}

  /// Does a bounded amount of looking and delivering.
  Round serve(Group& group);

 private:
  using Lead = Searcher::Lead;

  void search(Group& group, Round& round);
  void follow(Group& group, Selection& selection);
  /// False if the lead's selection can get no further in this round.
  bool place(const Lead& lead, Consumer& consumer, Round& round);
  /// Null if the message has to wait for another consumer, or has been left to one.
  static Consumer* choose(const Lead& lead, Consumer& consumer, Searcher::Takers takers);

  const Context& context_;
  Handover& handover_;
  Searcher searcher_;
  /// A heap of the found leads of the selections that are ready, with the first on top.
  std::vector<Lead> leads_;
};

}  // namespace koine
