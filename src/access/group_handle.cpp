#include "access/group_handle.h"

#include "core/host.h"

namespace koine {

Answer<std::vector<std::string>> GroupHandle::siblings() {
  const Answer<Queue*> queue = open_queue();
  KOINE_TRY(queue);
  std::vector<std::string> names;
  for (const auto& group : (*queue)->groups) {
    if (group->durable && !group->name.empty() && !group->is_keeper()) names.push_back(group->name);
  }
  return names;
}

Answer<std::size_t> GroupHandle::consumer_count() {
  const Answer<Group*> group = open();
  KOINE_TRY(group);
  return (*group)->consumer_count;
}

Answer<std::vector<Filter>> GroupHandle::filters() {
  const Answer<Group*> group = open();
  KOINE_TRY(group);
  return (*group)->filters;
}

Answer<void> GroupHandle::set_filters(std::span<const Filter> filters) {
  const Answer<Group*> group = open_to_configure();
  KOINE_TRY(group);
  handle_.host_.topology().filter_group(**group, filters, (*group)->is_planned);
  handle_.hold_for(*(*group)->queue);
  return {};
}

Answer<void> GroupHandle::set_rules(const GroupRules& rules) {
  const Answer<Group*> group = open_to_configure();
  KOINE_TRY(group);
  if (rules.message_ttl > duration_max) return Error::LimitReached;
  handle_.host_.topology().set_rules(**group, rules);
  handle_.hold_for(*(*group)->queue);
  return {};
}

Answer<void> GroupHandle::set_note(std::string_view name, std::optional<std::string_view> value) {
  const Answer<Group*> group = open();
  KOINE_TRY(group);
  KOINE_TRY(handle_.host_.recorder().admit_bookkeeping());
  return handle_.write_note(*(*group)->queue, name, value);
}

Answer<bool> GroupHandle::browse(const BrowseSpec& spec, Place& from,
                                 const SightingVisitor& visit) {
  const Answer<Queue*> queue = open_queue();
  KOINE_TRY(queue);
  handle_.hold_for(**queue);
  const Context& context = handle_.host_.context();
  if (from.partition == Place::delayed) return browse_delayed(context, **queue, from.offset, visit);
  Group* group = (*queue)->find_group(group_);
  if (group == nullptr) return Error::GroupNotFound;
  return koine::browse(context, *group, spec, from, visit);
}

Answer<bool> GroupHandle::pull_deferred(Place place, const TakeSpec& spec, Sink& sink) {
  const Answer<Group*> group = open();
  KOINE_TRY(group);
  Subscription once(handle_, sink, spec);
  return handle_.host_.dispatcher().pull_deferred(**group, place, spec, once);
}

Answer<bool> GroupHandle::has_lease(const LeaseToken& lease) {
  const Answer<Group*> group = open();
  KOINE_TRY(group);
  const Lane* lane = handle_.host_.state().find_lane(lease.lane);
  return lane != nullptr && lane->group == *group && handle_.is_live(lease);
}

template <typename Change>
Answer<void> GroupHandle::change_lane(std::uint32_t partition, Change change) {
  const Answer<Group*> group = open();
  KOINE_TRY(group);
  if (partition < (*group)->lanes.size()) change((*group)->lanes[partition]);
  if ((*group)->queue->is_kept()) handle_.settlement_barrier_ = handle_.host_.recorder().barrier();
  return {};
}

Answer<void> GroupHandle::accept(std::uint32_t partition, Run run) {
  return change_lane(partition, [&](Lane& lane) {
    const Context& context = handle_.host_.context();
    const std::uint64_t count =
        handle_.host_.leases().accept_run(lane, run, Happening::Settled, &handle_.party_);
    context.count(*lane.group->queue, &Tally::settled, count);
    context.mark_visited(*lane.group, &handle_.party_);
    if (count > 0) lane.group->last_moved_at = context.now.wall;
  });
}

Answer<void> GroupHandle::rewind(std::uint32_t partition, Offset from) {
  return change_lane(partition, [&](Lane& lane) { handle_.host_.leases().rewind(lane, from); });
}

void GroupHandle::mark_visited(bool is_leaving) {
  const Answer<Group*> group = open();
  if (!group) return;
  handle_.host_.context().mark_visited(**group, &handle_.party_);
  (*group)->last_visit.was_leaving = is_leaving;
}

Answer<GroupHandle::Standing> GroupHandle::standing(std::optional<std::uint32_t> partition) {
  const Answer<Group*> group = open();
  KOINE_TRY(group);
  if (!partition || *partition >= (*group)->lanes.size())
    return Standing{(*group)->durable, (*group)->expiry};
  const Lane& lane = (*group)->lanes[*partition];
  return Standing{(*group)->durable, (*group)->expiry, lane.floor(), lane.ready_count(),
                  lane.leased_count()};
}

Answer<void> GroupHandle::set_expiry(std::optional<WallTime> expiry) {
  const Answer<Group*> group = open();
  KOINE_TRY(group);
  if ((*group)->expiry == expiry) return {};
  handle_.host_.group_expiry().set(**group, expiry);
  handle_.hold_for(*(*group)->queue);
  return {};
}

Answer<Group*> GroupHandle::open_to_configure() {
  KOINE_TRY(handle_.require_on_queue(Right::Configure, queue_));
  return open();
}

Answer<Queue*> GroupHandle::open_queue() {
  KOINE_TRY(handle_.check_read(queue_));
  return handle_.open_queue(queue_);
}

}  // namespace koine
