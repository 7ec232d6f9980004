#include "core/offset_set.h"

#include <algorithm>

namespace koine {

OffsetSet OffsetSet::copy() const {
  OffsetSet other;
  other.runs_ = runs_;
  other.size_ = size_;
  return other;
}

bool OffsetSet::contains(Offset offset) const {
  const auto node = first_ending_after(offset);
  return node != runs_.end() && node->run.first <= offset;
}

std::optional<Offset> OffsetSet::first_from(Offset from) const {
  const auto node = first_ending_after(from);
  if (node == runs_.end()) return std::nullopt;
  return std::max(node->run.first, from);
}

void OffsetSet::insert(Run run) {
  const auto after = first_ending_after(run.first);
  KOINE_CHECK(run.first < run.end && (after == runs_.end() || after->run.first >= run.end));
  size_ += run.size();
  const bool joins_after = after != runs_.end() && after->run.first == run.end;
  const auto before = after == runs_.begin() ? runs_.end() : std::prev(after);
  const bool joins_before = before != runs_.end() && before->run.end == run.first;
  if (joins_before && joins_after) {
    after->run.first = before->run.first;
    spare_ = runs_.extract(before);
  } else if (joins_before) {
    before->run.end = run.end;
  } else if (joins_after) {
    after->run.first = run.first;
  } else {
    add_node(after, run);
  }
}

std::uint64_t OffsetSet::erase(Run run) {
  const std::uint64_t size_before = size_;
  for (auto node = first_ending_after(run.first);
       node != runs_.end() && node->run.first < run.end;) {
    const Run held = node->run;
    size_ -= std::min(held.end, run.end) - std::max(held.first, run.first);
    if (held.end > run.end) {
      node->run.first = run.end;
      if (held.first < run.first) add_node(node, {held.first, run.first});
      break;
    }
    if (held.first < run.first) {
      (node++)->run.end = run.first;
    } else {
      spare_ = runs_.extract(node++);
    }
  }
  return size_before - size_;
}

OffsetSet::Runs::const_iterator OffsetSet::first_ending_after(Offset offset) const {
  if (runs_.empty() || runs_.begin()->run.end > offset) return runs_.begin();
  return runs_.upper_bound(Node{{0, offset}});
}

void OffsetSet::add_node(Runs::const_iterator before, Run run) {
  if (spare_.empty()) {
    runs_.insert(before, Node{run});
  } else {
    spare_.value().run = run;
    runs_.insert(before, std::exchange(spare_, {}));
  }
}

}  // namespace koine
