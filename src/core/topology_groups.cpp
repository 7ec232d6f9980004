#include <algorithm>

#include "core/topology.h"

namespace koine {
namespace {

bool lists(std::span<const GroupPlan> plan, const Group& group) {
  return std::ranges::find(plan, group.name, &GroupPlan::name) != plan.end();
}

}  // namespace

Answer<Group*> Topology::create_group(Queue& queue, std::string_view name, const GroupSpec& spec) {
  if (!is_valid_name(name) || name == keeper_name) return Error::InvalidName;
  if (queue.find_group(name) != nullptr) return Error::NameTaken;
  if (queue.groups.size() >= context_.limits.groups_per_queue ||
      !context_.has_room_for_lanes(queue.partitions.size())) {
    return Error::LimitReached;
  }
  recorder_.record(record::GroupCreated{state_.next_id(), queue.id, name, spec});
  if (!queue.is_ageing) ageing_.watch(queue);
  return queue.groups.back().get();
}

Answer<Group*> Topology::create_reader(Queue& log, const LogStart& start) {
  return create_group(log, "reader-" + std::to_string(state_.next_id()),
                      {.durable = false,
                       .start = GroupStart::Oldest,
                       .from = Logs::offset_of(log.partitions.front(), start)});
}

void Topology::delete_group(Group& group) {
  roster_.cancel_all(group);
  recorder_.record(record::GroupDeleted{group.id});
}

void Topology::set_rules(Group& group, const GroupRules& rules) {
  if (group.rules == rules) return;
  recorder_.record(record::GroupRulesChanged{group.id, rules});
  retention_.watch(*group.queue);
}

void Topology::filter_group(Group& group, std::span<const Filter> filters, bool is_planned) {
  if (group.is_planned == is_planned && std::ranges::equal(group.filters, filters)) return;
  recorder_.record(record::GroupFiltered{group.id, sources_of(filters), is_planned});
}

bool Topology::follows_plan(const Queue& queue, std::span<const GroupPlan> plan) {
  const auto is_there = [&queue](const GroupPlan& planned) {
    const Group* group = queue.find_group(planned.name);
    // Every work queue has the work group, so only a filter on it is worth a record.
    return group != nullptr && group->filters == planned.filters &&
           (group->is_planned || planned.name.empty());
  };
  const auto is_left_over = [plan](const auto& group) {
    return group->is_planned && !lists(plan, *group);
  };
  return std::ranges::all_of(plan, is_there) && std::ranges::none_of(queue.groups, is_left_over);
}

Answer<void> Topology::plan_groups(Queue& queue, std::span<const GroupPlan> plan) {
  for (const GroupPlan& planned : plan) {
    if (queue.find_group(planned.name) == nullptr) {
      if (planned.name.empty()) return Error::GroupNotFound;
      KOINE_TRY(create_group(queue, planned.name, {}));
    }
    filter_group(*queue.find_group(planned.name), planned.filters, true);
  }
  for (std::size_t index = queue.groups.size(); index-- > 0;) {
    Group& group = *queue.groups[index];
    if (!group.is_planned || lists(plan, group)) continue;
    if (group.name.empty()) {
      filter_group(group, {}, false);
    } else {
      delete_group(group);
    }
  }
  return {};
}

Answer<Group*> Topology::create_subscriber(Queue& topic) {
  return create_group(topic, "subscriber-" + std::to_string(state_.next_id()), {.durable = false});
}

std::uint64_t Topology::purge(Group& group) {
  const std::uint64_t count = group.ready_count();
  for (Lane& lane : group.lanes) {
    for (const OffsetSet* ready : {&lane.returned, &lane.fresh}) {
      while (!ready->empty()) {
        const Run run = ready->first_run();
        context_.history.note(lane, {Happening::Purged, run.first, run.size()});
        recorder_.record_settled(lane, run);
      }
    }
  }
  if (group.ready_bytes) group.ready_bytes = 0;
  group.next_lane = 0;
  context_.agenda.wake(group);
  return count;
}

}  // namespace koine
