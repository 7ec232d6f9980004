#include "core/leases.h"

namespace koine {
namespace {

/// In rising order.
template <typename Wanted>
std::vector<Offset> taken_in(const Lane& lane, Run run, Wanted wanted) {
  std::vector<Offset> offsets;
  if (run.size() <= lane.taken.size()) {
    for (Offset offset = run.first; offset < run.end; ++offset) {
      const auto found = lane.taken.find(offset);
      if (found != lane.taken.end() && wanted(found->second)) offsets.push_back(offset);
    }
    return offsets;
  }
  for (const auto& [offset, taken] : lane.taken) {
    if (run.contains(offset) && wanted(taken)) offsets.push_back(offset);
  }
  std::ranges::sort(offsets);
  return offsets;
}

void uncount_run(Lane& lane, Run run) {
  for (Offset offset = run.first; lane.group->ready_bytes && offset < run.end; ++offset) {
    if (const Entry* entry = lane.partition->index.find(offset)) {
      lane.group->remove_ready_bytes(entry->body_size);
    }
  }
}

}  // namespace

std::uint64_t Leases::accept_run(Lane& lane, Run run, std::optional<Happening> happening,
                                 const Party* party) {
  if (run.first >= run.end) return 0;
  std::uint64_t count = 0;
  const auto settle_part = [&](Run part) {
    count += part.size();
    if (happening) context_.history.note(lane, {*happening, part.first, part.size(), party});
    context_.recorder.record_settled(lane, part);
  };
  for (const Offset offset : taken_in(lane, run, [](const Taken&) { return true; })) {
    Taken& taken = lane.taken.at(offset);
    if (taken.leased) {
      end(lane, offset, taken);
      free_key(lane, offset);
    } else {
      stop_waiting(lane, offset, taken);
    }
    settle_part(Run::of(offset));
  }
  std::vector<Run> runs;
  lane.fresh.for_each_run(run, [&runs](Run part) {
    runs.push_back(part);
    return true;
  });
  for (const Run part : runs) {
    uncount_run(lane, part);
    settle_part(part);
  }
  // For the publishers that it may have paused.
  if (lane.group->ready_bytes) context_.agenda.wake(*lane.group);
  return count;
}

void Leases::release_held(const Consumer& consumer, std::optional<Place> place,
                          Settlement settlement) {
  const auto is_held = [&consumer](const Taken& it) {
    return it.leased && it.holder == consumer.id;
  };
  const auto release_in = [&](const Lane& lane, Run run) {
    for (const Offset offset : taken_in(lane, run, is_held)) {
      std::ignore =
          settle({lane.id, offset, context_.recorder.epoch(), lane.taken.at(offset).deliveries},
                 settlement);
    }
  };
  const auto& lanes = consumer.group->lanes;
  if (place) {
    if (place->partition < lanes.size())
      release_in(lanes[place->partition], Run::of(place->offset));
    return;
  }
  for (const Lane& lane : lanes) {
    if (consumer.unsettled_messages > 0 && consumer.selection->taste.covers(lane.slot())) {
      release_in(lane, OffsetSet::everything);
    }
  }
}

void Leases::rewind(Lane& lane, Offset from) {
  for (const Offset offset :
       taken_in(lane, OffsetSet::everything, [](const Taken& it) { return it.leased; })) {
    Taken& taken = lane.taken.at(offset);
    end(lane, offset, taken);
    release(lane, offset, taken, Settlement::Release);
  }
  context_.recorder.record(record::Rewound{lane.id, from});
  // All that has been learnt by going forward is learnt again.
  lane.key_order.reset();
  lane.checked_head = {};
  for (const auto& selection : lane.group->selections) selection->searches.clear();
  context_.agenda.wake(*lane.group);
}

}  // namespace koine
