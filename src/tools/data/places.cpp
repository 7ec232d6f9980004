#include "tools/data/places.h"

namespace koine::data {

std::optional<std::uint64_t> PlaceFinder::place_of(const Lane& lane, Offset offset) {
  if (!lane.arrangement || !lane.fresh.contains(offset)) return std::nullopt;
  if (std::exchange(lane_, &lane) != &lane) {
    places_.clear();
    std::uint64_t count = 0;
    lane.arrangement->for_each_run(lane.fresh, true, [&](Run run) {
      places_[run.first] = std::exchange(count, count + run.size());
      return true;
    });
  }
  const auto [first, place] = *std::prev(places_.upper_bound(offset));
  return place + (offset - first);
}

void Placer::add(Offset offset, std::uint64_t place) {
  if (!placed_.empty() && placed_.back().run.end == offset &&
      placed_.back().place + placed_.back().run.size() == place) {
    ++placed_.back().run.end;
  } else {
    placed_.push_back({place, Run::of(offset)});
  }
}

record::ArrangementRestored Placer::arrange(const Lane& lane) {
  record::ArrangementRestored arranged{lane.id};
  const auto append = [&arranged](Run run) {
    arranged.runs.push_back(run);
    return true;
  };
  OffsetSet others = lane.fresh.copy();
  for (const Placed& placed : placed_) others.erase(placed.run);
  if (lane.arrangement) {
    lane.arrangement->for_each_run(others, true, append);
  } else {
    others.for_each_run(OffsetSet::everything, append);
  }
  std::ranges::sort(placed_, {},
                    [](const Placed& it) { return std::pair(it.place, it.run.first); });
  for (const Placed& placed : placed_) append(placed.run);
  return arranged;
}

}  // namespace koine::data
