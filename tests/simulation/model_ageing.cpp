// The part of the model that says when messages and groups may go by themselves.
#include <algorithm>

#include "simulation/model.h"
#include "simulation/violation.h"

namespace koine::test {
namespace {

constexpr Keeping keeping_of_plain_queues{.keep_for = std::chrono::hours(24)};

bool is_named(std::string_view group) { return !group.empty() && group != keeper_name; }

}  // namespace

Model::Version Model::set_keeping(const koine::Queue& changed, const Keeping& keeping) {
  if (!contents().queues.at(changed.name).keeping) {
    const Group* keeper = changed.find_any_group(keeper_name);
    require(keeper != nullptr, "{} has no keeper", changed.name);
    add_group(*keeper, GroupStart::Oldest);
  }
  return change(changed.name, [name = changed.name, keeping](Contents& it) {
    it.queues.at(name).keeping = keeping;
  });
}

Model::Version Model::set_expiry(const std::string& queue, const std::string& group,
                                 std::optional<WallTime> expiry) {
  if (contents().queues.at(queue).groups.at(group).expiry == expiry) return 0;
  return change(queue, [=](Contents& it) { it.queues.at(queue).groups.at(group).expiry = expiry; });
}

void Model::mark_worked(const std::string& queue, const std::string& group) {
  if (!group.empty() || contents().queues.at(queue).is_worked) return;
  change(queue, [queue](Contents& it) { it.queues.at(queue).is_worked = true; });
}

std::vector<Place> Model::overdue(const std::string& name) const {
  const Contents::Queue& queue = contents().queues.at(name);
  std::vector<Place> places;
  for (std::uint32_t partition = 0; partition < queue.ends.size(); ++partition) {
    add_overdue(queue, partition, places);
  }
  return places;
}

void Model::add_overdue(const Contents::Queue& queue, std::uint32_t partition,
                        std::vector<Place>& places) const {
  const Keeping keeping = queue.keeping.value_or(keeping_of_plain_queues);
  const bool is_read = queue.is_worked || std::ranges::any_of(queue.groups, [](const auto& it) {
                         return is_named(it.first);
                       });
  const std::map<Offset, MessageId> retained = contents().retained(queue, partition);
  std::uint64_t size_from_here = 0;
  for (auto message = retained.rbegin(); message != retained.rend(); ++message) {
    const Offset offset = message->first;
    const auto holds = [&](const auto& group) {
      return contents().held.contains({group.second.lanes[partition], offset});
    };
    size_from_here += letter(message->second).body_size;
    const Millis age = now_.wall - arrivals_.at({queue.id, partition, offset});
    const bool is_last = offset + 1 == queue.ends[partition];
    const bool is_over_size =
        !is_last && size_from_here > keeping.partition_bytes.value_or(UINT64_MAX);
    const bool is_too_old = keeping.max_age && age >= *keeping.max_age;
    const bool is_kept_enough = is_read && age >= keeping.keep_for;
    const bool is_wanted = std::ranges::any_of(
        queue.groups, [&](const auto& it) { return is_named(it.first) && holds(it); });
    const auto may_go = [&](const std::string& group) {
      if (is_named(group)) return is_too_old;
      if (group == keeper_name) return is_too_old || is_kept_enough;
      if (queue.is_worked) return is_too_old && !keeping.spares_work;
      return is_too_old || (is_kept_enough && !is_wanted);
    };
    for (const auto& group : queue.groups) {
      if ((is_over_size || may_go(group.first)) && holds(group)) {
        places.push_back({group.second.lanes[partition], offset});
      }
    }
  }
}

std::size_t Model::account_for_ageing(const State& state) {
  std::map<std::string, std::set<Place>> gone;
  for (const auto& [name, queue] : contents().queues) {
    for (const auto& [group_name, group] : queue.groups) {
      for (const Place place : contents().places(group)) {
        if (!state.find_lane(place.lane)->holds(place.offset)) gone[name].insert(place);
      }
    }
  }
  std::vector<Place> accounted;
  for (auto& [queue, places] : gone) {
    for (const Place place : overdue(queue)) {
      if (places.erase(place) > 0) accounted.push_back(place);
    }
    require(places.empty(), "{} gave up {} copies, each before its time", queue, places.size());
  }
  for (const Place place : accounted) drop(place);
  return accounted.size();
}

std::size_t Model::account_for_expiries(const State& state) {
  std::vector<std::pair<std::string, std::string>> gone;
  for (const auto& [name, queue] : contents().queues) {
    for (const auto& [group_name, group] : queue.groups) {
      if (state.find_lane(group.lanes.front()) != nullptr) continue;
      require(group.expiry && *group.expiry <= now_.wall, "group '{}' of {} expired early",
              group_name, name);
      gone.emplace_back(name, group_name);
    }
  }
  for (const auto& [queue, group] : gone) remove_group(queue, group);
  return gone.size();
}

}  // namespace koine::test
