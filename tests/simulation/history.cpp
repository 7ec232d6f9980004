#include "simulation/history.h"

#include "simulation/violation.h"

namespace koine::test {

void History::apply(bool is_kept, Change change) {
  change(present_);
  if (is_kept) unsure_.push_back({std::move(change)});
}

void History::end_operation() {
  if (!unsure_.empty()) unsure_.back().ends_operation = true;
}

void History::promise(Version version) {
  while (sure_version_ < version) make_next_sure();
}

void History::recover(const Contents& recovered) {
  const std::string difference = recovered.difference_from(sure_);
  while (!recovered.agrees_with(sure_)) {
    require(!unsure_.empty(), "recovery broke a promise: {}", difference);
    make_next_sure();
  }
  unsure_.clear();
  present_ = sure_;
}

/// Takes a whole operation.
void History::make_next_sure() {
  for (bool has_ended = false; !has_ended && !unsure_.empty(); unsure_.pop_front()) {
    unsure_.front().change(sure_);
    has_ended = unsure_.front().ends_operation;
    ++sure_version_;
  }
}

}  // namespace koine::test
