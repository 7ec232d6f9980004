#pragma once

#include <deque>
#include <functional>

#include "simulation/contents.h"

namespace koine::test {

/// Every state that a crash may leave: the last one that a client was told of, and each one since.
///
/// So a confirmed message survives, an answered ack stays done, an offset that was seen is never
/// taken again, a refused publish never appears, and no operation happens in part.
class History {
 public:
  using Change = std::function<void(Contents&)>;
  /// Counts changes to queues that are kept.
  using Version = std::uint64_t;

  [[nodiscard]] const Contents& present() const { return present_; }
  [[nodiscard]] Version version() const { return sure_version_ + unsure_.size(); }

  /// A change to a queue that is not kept leaves no trace in a crash.
  void apply(bool is_kept, Change change);
  /// A crash may come after the changes so far.
  void end_operation();
  /// A client has been told something that is true only from `version` on.
  void promise(Version version);

  /// Goes back to the state that `recovered` is, which must be one that a crash may leave.
  void recover(const Contents& recovered);

 private:
  struct Step {
    Change change;
    bool ends_operation = false;
  };

  void make_next_sure();

  Contents present_;
  Contents sure_;
  Version sure_version_ = 0;
  std::deque<Step> unsure_;
};

}  // namespace koine::test
