#pragma once

#include <functional>

#include "admin/api/criteria.h"
#include "admin/calls/json.h"

namespace koine::admin::api {

/// A request's walk through the messages of its queue that meet its conditions, over many turns.
class Walk {
 public:
  /// Returns false to end the walk before this message. After a wait, it is given the same again.
  using Visitor = std::function<Handled<bool>(Queue&, const Sight&)>;

  /// Adds the request's group and refs to `spec`. It does nothing when it is called again.
  Handled<> start(Call& call, ScanSpec spec);
  /// Waits until it is finished, has been ended, or has had the request's time.
  Handled<> go_on(Call& call, const Visitor& visitor);

  /// When the first of the requests that have passed its cursor on began.
  [[nodiscard]] WallTime began_at() const { return began_at_; }
  [[nodiscard]] bool is_finished() const { return is_finished_; }
  /// Its `next`, `scanned` and `total`.
  [[nodiscard]] Json progress() const;

 private:
  std::optional<Scan> scan_;
  Criteria criteria_;
  Duration time_limit_{};
  WallTime began_at_;
  std::uint64_t scanned_count_ = 0;
  std::uint64_t total_count_ = 0;
  bool is_finished_ = false;
};

[[nodiscard]] ScanSpec spec_for(std::initializer_list<MessageState> states);

}  // namespace koine::admin::api
