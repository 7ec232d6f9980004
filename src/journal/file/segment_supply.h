#pragma once

#include <deque>
#include <functional>
#include <set>

#include "base/worker.h"
#include "journal/file/store.h"

namespace koine {

/// Keeps allocated segments ahead of the log's end, so that a write never finds the disk full.
/// Released segments are reused first: overwriting a file syncs faster than filling a new one.
class SegmentSupply {
 public:
  SegmentSupply(const Store& store, Worker& worker, std::set<SegmentId> segments);

  /// Whether the log may grow to `end`. Sends for more segments if few would be left.
  Journal::Room reserve(Position end, Journal::Purpose purpose);
  /// How far the log may grow with the segments that there are.
  [[nodiscard]] Position limit(Journal::Purpose purpose) const;
  /// Blocks until the log may grow to `end`, using the very last of the space if need be.
  Result<void> reserve_now(Position end);

  void release(SegmentId segment);
  void on_room(std::function<void()> listener) { on_room_ = std::move(listener); }

  [[nodiscard]] bool is_full() const { return full_; }
  [[nodiscard]] const std::set<SegmentId>& segments() const { return segments_; }

 private:
  void continue_work();
  void prepare_next(std::optional<SegmentId> recycled);
  void add_next();

  Store store_;
  Worker& worker_;
  std::set<SegmentId> segments_;
  std::deque<SegmentId> released_;
  SegmentId next_ = 0;
  /// The furthest that the log has asked to grow.
  Position wanted_ = 0;
  bool working_ = false;
  bool full_ = false;
  std::function<void()> on_room_ = [] {};
};

}  // namespace koine
