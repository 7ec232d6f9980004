#include "admin/api/criteria.h"
#include "admin/api/routes.h"
#include "admin/api/views.h"
#include "base/text.h"

namespace koine::admin::api {

// Purging a queue, and making and deleting its groups.

Outcome purge(Call& call) {
  const Handled<Visit*> visit = call.visit();
  const Handled<bool> all_groups = call.flag("all_groups");
  const Handled<bool> delayed = call.flag("delayed");
  KOINE_TRY(visit);
  KOINE_TRY(all_groups);
  KOINE_TRY(delayed);
  const std::string& name = call.part(0);
  OperatorHandle host = (*visit)->operate();
  std::optional<std::string> group = call.text("group");
  const Handled<Queue*> queue = handled(host.open(name, group), **visit, name);
  KOINE_TRY(queue);
  if (group && *all_groups) return bad_request("Give a group or all groups, not both.");
  if ((*queue)->spec.kind == QueueKind::Log)
    return conflict("A stream gives up messages only by age and size.");
  if (!group && !*all_groups) {
    // Clients read such a queue by offset, so its work group's purge would seem to do nothing.
    if (main_group_of(**queue) == nullptr || (*queue)->awaits_workers()) {
      return conflict(
          "{} is a topic, or is so far read only through its groups, so name one of those, or ask "
          "for all groups.",
          in_quotes(name));
    }
    group = "";
  }
  const Handled<std::uint64_t> count = handled(host.purge(name, group, *delayed), **visit, name);
  KOINE_TRY(count);
  return json_reply({{"purged", *count}});
}

Outcome put_group(Call& call) {
  static constexpr std::array<std::string_view, 2> starts{"next", "oldest"};
  const Handled<Visit*> visit = call.visit();
  const Handled<std::size_t> start = call.choice("start", starts);
  const Handled<Filter> filter = filter_of(call);
  KOINE_TRY(visit);
  KOINE_TRY(start);
  KOINE_TRY(filter);
  const std::string& queue = call.part(0);
  const std::string& group = call.part(1);
  if (group.empty()) return bad_request("A group needs a name.");
  if (static_cast<GroupStart>(*start) == GroupStart::Oldest && !filter->takes_everything())
    return bad_request(
        "A group's filter tests only what arrives later, so it cannot start at the oldest.");
  HostHandle& handle = *(*visit)->handle;
  KOINE_TRY(handled(handle.ensure_group(queue, group, {.start = static_cast<GroupStart>(*start)}),
                    **visit, queue));
  if (!filter->takes_everything())
    KOINE_TRY(handled(handle.filter_group(queue, group, *filter), **visit, queue));
  return Reply{};
}

Outcome delete_group(Call& call) {
  const Handled<Visit*> visit = call.visit();
  KOINE_TRY(visit);
  KOINE_TRY(
      handled((*visit)->handle->delete_group(call.part(0), call.part(1)), **visit, call.part(0)));
  return Reply{};
}

}  // namespace koine::admin::api
