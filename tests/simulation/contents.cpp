#include "simulation/contents.h"

#include <fmt/core.h>

#include <algorithm>

namespace koine::test {
namespace {

void add_taken(const Lane& lane, Contents& contents) {
  for (const auto& [offset, taken] : lane.taken) {
    contents.held[{lane.id, offset}] = 0;
    if (taken.is_deferred) contents.deferred.insert({lane.id, offset});
  }
  for (const auto& [offset, amendment] : lane.amendments) {
    contents.amended[{lane.id, offset}] = decode_amended_headers(amendment.headers);
  }
}

}  // namespace

Contents::Group Contents::Group::of(const koine::Group& group) {
  Group seen{.expiry = group.expiry};
  for (const Lane& lane : group.lanes) seen.lanes.push_back(lane.id);
  return seen;
}

std::uint32_t Contents::Group::partition_of(Id lane) const {
  return static_cast<std::uint32_t>(std::ranges::find(lanes, lane) - lanes.begin());
}

Contents Contents::of(State& state, WallTime now) {
  Contents contents{.keyed = Keyed::of(state).at(now), .seen_at = now};
  for (const auto& [id, queue] : state.queues()) {
    if (queue->list.is_private || queue->spec.kind == QueueKind::Delay) continue;
    Queue& seen = contents.queues[queue->name] = {id, queue->is_kept(),
                                                  queue->spec.order == PartitionOrder::ByKey};
    seen.notes = queue->notes;
    seen.keeping = queue->keeping;
    seen.is_worked = queue->is_worked;
    for (const auto& ticket : queue->tickets) seen.tickets.insert(ticket.first);
    for (const Partition& partition : queue->partitions) seen.ends.push_back(partition.index.end());
    for (const auto& [key, binding] : queue->bindings) {
      contents.bindings.insert({queue->name, binding.source->name, binding.key});
    }
    for (const auto& group : queue->groups) {
      seen.groups[group->name] = Group::of(*group);
      for (const Lane& lane : group->lanes) {
        add_taken(lane, contents);
        lane.fresh.for_each_run(OffsetSet::everything, [&](Run run) {
          for (Offset at = run.first; at < run.end; ++at) contents.held[{lane.id, at}] = 0;
          return true;
        });
      }
    }
  }
  return contents;
}

bool Contents::agrees_with(const Contents& other) const {
  return held.size() == other.held.size() && queues == other.queues && bindings == other.bindings &&
         std::ranges::equal(held, other.held,
                            [](const auto& a, const auto& b) { return a.first == b.first; }) &&
         has_same_remarks(other) && keyed == other.keyed.at(seen_at);
}

Table Contents::amendment_of(Place place) const {
  const auto found = amended.find(place);
  return found == amended.end() ? Table() : found->second;
}

bool Contents::has_same_remarks(const Contents& other) const {
  return std::ranges::all_of(held, [&](const auto& copy) {
    return deferred.contains(copy.first) == other.deferred.contains(copy.first) &&
           amendment_of(copy.first) == other.amendment_of(copy.first);
  });
}

std::string Contents::difference_from(const Contents& expected) const {
  for (const auto& [place, message] : expected.held) {
    if (held.contains(place)) continue;
    return fmt::format("message {} is missing from lane {} at offset {}", message, place.lane,
                       place.offset);
  }
  for (const auto& [place, message] : held) {
    if (expected.held.contains(place)) continue;
    return fmt::format("lane {} should not hold offset {}", place.lane, place.offset);
  }
  if (!has_same_remarks(expected)) return "the deferred or amended messages differ";
  if (queues != expected.queues)
    return "the queues, or their settings, groups, notes, tickets or offsets differ";
  if (keyed != expected.keyed.at(seen_at)) return "the keys or the private lists differ";
  return bindings != expected.bindings ? "the bindings differ" : "";
}

std::vector<Place> Contents::places(const Group& group) const {
  std::vector<Place> found;
  for (const Id lane : group.lanes) {
    const auto end = held.lower_bound({lane + 1, 0});
    for (auto copy = held.lower_bound({lane, 0}); copy != end; ++copy) found.push_back(copy->first);
  }
  return found;
}

std::map<Offset, MessageId> Contents::retained(const Queue& queue, std::uint32_t partition) const {
  std::map<Offset, MessageId> found;
  for (const auto& [name, group] : queue.groups) {
    const auto end = held.lower_bound({group.lanes[partition] + 1, 0});
    for (auto copy = held.lower_bound({group.lanes[partition], 0}); copy != end; ++copy) {
      found.emplace(copy->first.offset, copy->second);
    }
  }
  return found;
}

void Contents::remove_group(const std::string& queue_name, const std::string& group) {
  Queue& queue = queues.at(queue_name);
  for (const Place place : places(queue.groups.at(group))) held.erase(place);
  queue.groups.erase(group);
}

void Contents::remove_queue(const std::string& queue) {
  const auto& groups = queues.at(queue).groups;
  while (!groups.empty()) remove_group(queue, std::string(groups.begin()->first));
  std::erase_if(bindings, [&](const Binding& binding) { return binding.queue == queue; });
  queues.erase(queue);
}

}  // namespace koine::test
