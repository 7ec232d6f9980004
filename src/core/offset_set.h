#pragma once

#include <set>

#include "core/types.h"

namespace koine {

/// The offsets from `first` up to, and not including, `end`.
struct Run {
  Offset first = 0;
  Offset end = 0;

  [[nodiscard]] static Run of(Offset offset) { return {offset, offset + 1}; }
  [[nodiscard]] std::uint64_t size() const { return end - first; }
  [[nodiscard]] bool contains(Offset offset) const { return offset >= first && offset < end; }
  bool operator==(const Run&) const = default;
};

/// A set of offsets whose memory follows its gaps, not its size. Adding at the back and erasing
/// at the front take constant time and do not allocate.
class OffsetSet {
 public:
  [[nodiscard]] OffsetSet copy() const;

  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] std::uint64_t size() const { return size_; }
  /// Requires: not empty.
  [[nodiscard]] Run first_run() const { return runs_.begin()->run; }
  [[nodiscard]] bool contains(Offset offset) const;

  /// The lowest offset that is `from` or higher.
  [[nodiscard]] std::optional<Offset> first_from(Offset from) const;

  /// Requires: `run` is not empty, and none of it is in the set.
  void insert(Run run);
  /// Returns how many offsets of `run` were in the set.
  std::uint64_t erase(Run run);

  /// Calls `visit(Run)` for the part of each run that lies in `within`, until it returns false.
  template <typename Visit>
  void for_each_run(Run within, Visit visit) const {
    for_each_run(within, true, visit);
  }
  /// Returns false if `visit` did.
  template <typename Visit>
  bool for_each_run(Run within, bool from_first, Visit visit) const {
    const auto visit_part = [&](const Node& node) {
      return visit(Run{std::max(node.run.first, within.first), std::min(node.run.end, within.end)});
    };
    auto node = first_ending_after(from_first ? within.first : within.end);
    if (from_first) {
      for (; node != runs_.end() && node->run.first < within.end; ++node) {
        if (!visit_part(*node)) return false;
      }
      return true;
    }
    if (node != runs_.end() && node->run.first < within.end) ++node;
    while (node != runs_.begin() && (--node)->run.end > within.first) {
      if (!visit_part(*node)) return false;
    }
    return true;
  }

  static constexpr Run everything{0, UINT64_MAX};

 private:
  struct Node {
    /// Runs never overlap, so moving an end never changes their order.
    mutable Run run;
    bool operator<(const Node& other) const { return run.end < other.run.end; }
  };
  using Runs = std::set<Node>;

  [[nodiscard]] Runs::const_iterator first_ending_after(Offset offset) const;
  void add_node(Runs::const_iterator before, Run run);

  Runs runs_;
  Runs::node_type spare_;
  std::uint64_t size_ = 0;
};

}  // namespace koine
