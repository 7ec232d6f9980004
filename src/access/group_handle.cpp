#include "access/group_handle.h"

#include "core/host.h"

namespace koine {

Answer<std::vector<std::string>> GroupHandle::siblings() {
  const Answer<Queue*> queue = open_queue();
  KOINE_TRY(queue);
  std::vector<std::string> names;
  for (const auto& group : (*queue)->groups) {
    if (group->durable && !group->name.empty()) names.push_back(group->name);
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

Answer<Group*> GroupHandle::open_to_configure() {
  KOINE_TRY(handle_.require_on_queue(Right::Configure, queue_));
  return open();
}

Answer<Queue*> GroupHandle::open_queue() {
  KOINE_TRY(handle_.check_read(queue_));
  return handle_.open_queue(queue_);
}

}  // namespace koine
