#include "core/arrangement.h"

namespace koine {

Arrangement::Arrangement(const OffsetSet& fresh) {
  fresh.for_each_run(OffsetSet::everything, [this](Run run) {
    runs_.push_back(run);
    return true;
  });
}

std::optional<Arrangement> Arrangement::restore(std::span<const Run> runs, OffsetSet fresh) {
  for (const Run run : runs) {
    if (run.first >= run.end || fresh.erase(run) != run.size()) return std::nullopt;
  }
  if (runs.empty() || !fresh.empty()) return std::nullopt;
  Arrangement arrangement;
  arrangement.runs_.assign(runs.begin(), runs.end());
  return arrangement;
}

void Arrangement::append(Offset offset) {
  if (runs_.back().end == offset) {
    ++runs_.back().end;
  } else {
    runs_.push_back(Run::of(offset));
  }
}

void Arrangement::move_last(Offset anchor, bool goes_after) {
  const Run moved = Run::of(--runs_.back().end);
  if (runs_.back().size() == 0) runs_.pop_back();
  // From both ends at once, so that the cost is the distance to the nearer.
  std::size_t index = 0;
  while (!runs_[index].contains(anchor) && !runs_[runs_.size() - 1 - index].contains(anchor))
    ++index;
  if (!runs_[index].contains(anchor)) index = runs_.size() - 1 - index;

  auto place = runs_.begin() + static_cast<std::ptrdiff_t>(index);
  const Run whole = *place;
  const Offset cut = goes_after ? anchor + 1 : anchor;
  if (cut == whole.end) {
    ++place;
  } else if (cut > whole.first) {
    place->end = cut;
    place = runs_.insert(place + 1, {cut, whole.end});
  }
  runs_.insert(place, moved);
}

bool Arrangement::prune(const OffsetSet& fresh) {
  const auto first_fresh = [&fresh](Run run) {
    return std::min(fresh.first_from(run.first).value_or(run.end), run.end);
  };
  const auto has_gone = [&](Run run) { return first_fresh(run) == run.end; };
  while (!runs_.empty() && has_gone(runs_.front())) runs_.pop_front();
  while (!runs_.empty() && has_gone(runs_.back())) runs_.pop_back();
  if (runs_.size() > 2 * fresh.size()) std::erase_if(runs_, has_gone);
  if (runs_.size() < 2) return false;
  runs_.front().first = first_fresh(runs_.front());
  return true;
}

}  // namespace koine
