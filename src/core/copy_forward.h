#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/recorder.h"

namespace koine {

/// Empties segments by storing their live messages again at the head of the journal.
class CopyForward {
 public:
  CopyForward(Journal& journal, State& state, Recorder& recorder)
      : journal_(journal), state_(state), recorder_(recorder) {}

  /// Starts to read what is live in `segments`.
  /// Requires: not running; `segments` is sorted and not empty.
  void start(std::span<const SegmentId> segments);
  /// Stores a slice of what has been read.
  void advance();

  [[nodiscard]] bool is_running() const { return read_.has_value(); }
  [[nodiscard]] bool has_work() const { return has_arrived_ && !recorder_.is_crowded(); }

 private:
  struct Straggler {
    Extent extent;
    record::Target target;
  };

  void gather(std::span<const SegmentId> segments);
  /// Copies the next extent, for those of its partitions that still hold it.
  void copy_next();

  Journal& journal_;
  State& state_;
  Recorder& recorder_;
  /// By position. A message that several partitions hold appears once for each.
  std::vector<Straggler> stragglers_;
  std::size_t next_ = 0;
  std::optional<Read> read_;
  bool has_arrived_ = false;
  std::vector<record::Target> targets_;
};

}  // namespace koine
