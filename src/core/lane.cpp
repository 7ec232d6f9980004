#include "core/lane.h"

#include <algorithm>

namespace koine {

bool Lane::holds(Offset offset) const {
  return fresh.contains(offset) || taken.contains(offset) ||
         (doomed && std::ranges::any_of(*doomed, [offset](const OffsetSet& offsets) {
            return offsets.contains(offset);
          }));
}

Offset Lane::floor() const {
  Offset lowest = fresh.first_from(0).value_or(partition->index.end());
  for (const auto& entry : taken) lowest = std::min(lowest, entry.first);
  return lowest;
}

std::uint64_t Lane::erase_fresh(Run run) {
  const std::uint64_t count = fresh.erase(run);
  if (arrangement && count > 0 && !arrangement->prune(fresh)) arrangement.reset();
  return count;
}

Taken* Lane::take(Offset offset) {
  Taken* entry = nullptr;
  if (erase_fresh(Run::of(offset)) == 1) {
    entry = &taken[offset];
  } else if (const auto found = taken.find(offset); found != taken.end()) {
    (found->second.is_deferred ? deferred : returned).erase(Run::of(offset));
    entry = &found->second;
  } else {
    return nullptr;
  }
  entry->due = {};
  ++entry->deliveries;
  return entry;
}

void Lane::forget(Run run) {
  if (erase_fresh(run) == run.size()) return;
  if (!returned.empty()) returned.erase(run);
  if (!deferred.empty()) deferred.erase(run);
  if (!backing_off.empty()) backing_off.erase(run);
  if (doomed) {
    for (OffsetSet& offsets : *doomed) offsets.erase(run);
  }
  if (run.size() <= taken.size()) {
    for (Offset offset = run.first; offset < run.end; ++offset) taken.erase(offset);
  } else {
    erase_if(taken, [run](const auto& entry) { return run.contains(entry.first); });
  }
}

void Lane::subtract_from(OffsetSet& offsets, Run within) const {
  const auto subtract = [&offsets](Run run) {
    offsets.erase(run);
    return true;
  };
  fresh.for_each_run(within, subtract);
  if (doomed) {
    for (const OffsetSet& waiting : *doomed) waiting.for_each_run(within, subtract);
  }
  if (within.size() <= taken.size()) {
    for (Offset offset = within.first; offset < within.end; ++offset) {
      if (taken.contains(offset)) offsets.erase(Run::of(offset));
    }
  } else {
    for (const auto& entry : taken) offsets.erase(Run::of(entry.first));
  }
}

}  // namespace koine
