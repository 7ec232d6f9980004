#include "doors/bmq/target.h"

#include <fmt/core.h>

namespace koine::bmq {
namespace {

std::vector<GroupPlan> plan_of(const Domain& domain) {
  std::vector<GroupPlan> plan;
  const auto add = [&](const std::string& app_id) {
    const Filter filter = domain.subscription_of(app_id);
    plan.push_back(
        {app_id, filter.takes_everything() ? std::vector<Filter>() : std::vector{filter}});
  };
  if (domain.mode == Mode::Priority) add("");
  for (const std::string& app_id : domain.app_ids) add(app_id);
  return plan;
}

}  // namespace

Handled<QueueKind> Target::prepare(HostHandle& handle) const {
  const bool is_priority = domain->mode == Mode::Priority;
  const Answer<QueueKind> kind =
      handle.ensure_queue(name, {.kind = is_priority ? QueueKind::Work : QueueKind::Topic,
                                 .durable = domain->mode != Mode::Broadcast,
                                 .implicit = true});
  if (!kind) return to_refusal(kind.error(), name);
  if (domain_name_of(name) == shared_domain) return *kind;
  if (*kind == QueueKind::Log || (is_priority && *kind != QueueKind::Work)) {
    return Refusal{Category::Refused, fmt::format("queue {} exists, and its kind does not suit the "
                                                  "domain's mode; delete it first",
                                                  in_quotes(name))};
  }
  const Answer<void> planned = handle.plan_groups(name, plan_of(*domain));
  if (!planned) return to_refusal(planned.error(), name);
  return *kind;
}

}  // namespace koine::bmq
