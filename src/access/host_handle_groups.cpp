#include "access/host_handle.h"
#include "core/host.h"

namespace koine {

Answer<void> HostHandle::ensure_group(std::string_view queue_name, std::string_view name,
                                      const GroupSpec& spec) {
  KOINE_TRY(require_on_queue(Right::Read, queue_name));
  const Answer<Queue*> queue = open_queue(queue_name);
  KOINE_TRY(queue);
  if (Group* group = (*queue)->find_group(name); group == nullptr) {
    KOINE_TRY(host_.recorder().admit_bookkeeping());
    KOINE_TRY(host_.topology().create_group(**queue, name, spec));
  } else if (spec.durable) {
    host_.group_expiry().set(*group, std::nullopt);
  }
  if (spec.durable) hold_for(**queue);
  return {};
}

Answer<void> HostHandle::filter_group(std::string_view queue, std::string_view name,
                                      const Filter& filter) {
  const Answer<Group*> found = open_group(queue, name);
  KOINE_TRY(found);
  Group& group = **found;
  const std::span<const Filter> filters(&filter, filter.takes_everything() ? 0 : 1);
  if (group.is_planned || std::ranges::equal(group.filters, filters)) return {};
  if (group.consumer_count > 0) return Error::ConsumerConflict;
  host_.topology().filter_group(group, filters, false);
  if (group.durable) hold_for(*group.queue);
  return {};
}

Answer<void> HostHandle::plan_groups(std::string_view name, std::span<const GroupPlan> plan) {
  const Answer<Queue*> queue = open_queue(name);
  KOINE_TRY(queue);
  if (!Topology::follows_plan(**queue, plan)) {
    KOINE_TRY(require_on_queue(Right::Configure, name));
    KOINE_TRY(host_.recorder().admit_bookkeeping());
    KOINE_TRY(host_.topology().plan_groups(**queue, plan));
    for (const GroupPlan& planned : plan)
      host_.group_expiry().set(*(*queue)->find_group(planned.name), std::nullopt);
  }
  hold_for(**queue);
  return {};
}

Answer<void> HostHandle::delete_group(std::string_view queue_name, std::string_view name) {
  KOINE_TRY(require_on_queue(Right::Read, queue_name));
  const Answer<Queue*> queue = open_queue(queue_name);
  KOINE_TRY(queue);
  Group* group = name.empty() ? nullptr : (*queue)->find_group(name);
  if (group == nullptr) return Error::GroupNotFound;
  host_.topology().delete_group(*group);
  hold_for(**queue);
  return {};
}

}  // namespace koine
