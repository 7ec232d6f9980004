// The part of the model that goes by partition and offset.
#include "simulation/model.h"
#include "simulation/violation.h"

namespace koine::test {

Model::Version Model::add_partition(const koine::Queue& grown) {
  const std::size_t partition = contents().queues.at(grown.name).ends.size();
  require(partition < grown.partitions.size(), "{} did not grow", grown.name);
  std::map<std::string, Id> lanes;
  for (const auto& group : grown.groups) lanes[group->name] = group->lanes.at(partition).id;
  return change(grown.name, [name = grown.name, lanes](Contents& it) {
    Contents::Queue& queue = it.queues.at(name);
    queue.ends.push_back(0);
    for (auto& [group_name, group] : queue.groups) group.lanes.push_back(lanes.at(group_name));
  });
}

Model::Version Model::accept(const std::string& queue, Id lane, Run run) {
  const auto erase_run = [lane, run](auto& places) {
    places.erase(places.lower_bound({lane, run.first}), places.lower_bound({lane, run.end}));
  };
  erase_run(leases_);
  return change(queue, [erase_run](Contents& it) { erase_run(it.held); });
}

Model::Version Model::rewind(const std::string& queue, const std::string& group,
                             std::uint32_t partition, Offset from) {
  const Contents::Queue& known = contents().queues.at(queue);
  const Id lane = known.groups.at(group).lanes[partition];
  std::map<Offset, MessageId> again = contents().retained(known, partition);
  again.erase(again.begin(), again.lower_bound(from));
  for (auto& [place, lease] : leases_) lease.is_live &= place.lane != lane;
  for (const auto& [offset, id] : again) {
    leases_.erase({lane, offset});
    rewound_.insert({lane, offset});
  }
  return change(queue, [lane, again](Contents& it) {
    for (const auto& [offset, id] : again) {
      it.held[{lane, offset}] = id;
      it.deferred.erase({lane, offset});
      it.amended.erase({lane, offset});
    }
  });
}

void Model::release(std::uint64_t taker, std::optional<Place> place) {
  for (const Place leased : leased_to(taker)) {
    if (!place || leased == *place) leases_.at(leased).is_live = false;
  }
}

std::vector<Place> Model::leased_to(std::uint64_t taker) const {
  std::vector<Place> places;
  for (const auto& [place, lease] : leases_) {
    if (lease.is_live && lease.taker == taker && contents().held.contains(place)) {
      places.push_back(place);
    }
  }
  return places;
}

Model::Version Model::version_of(const std::string& queue, MessageId id) const {
  return contents().queues.at(queue).is_kept ? stored_in_.at(id) : 0;
}

}  // namespace koine::test
