#include "access/equivalence.h"
#include "admin/rabbitmq/handlers.h"
#include "admin/rabbitmq/listing.h"
#include "admin/rabbitmq/shapes.h"
#include "base/text.h"

namespace koine::admin::rabbitmq {
namespace {

/// A list of queues would repeat a policy's schemas for each, so they are left out.
void add_policies(Json& shape, std::span<const Policy> policies, const Queue& queue) {
  Json effective = Json::object();
  for (const bool is_operator : {false, true}) {
    const Policy* policy = best_policy(policies, queue.name, scope_of(queue.spec), is_operator);
    shape[is_operator ? "operator_policy" : "policy"] =
        policy != nullptr ? Json(policy->name) : Json();
    if (policy == nullptr) continue;
    for (const auto& [key, value] : policy->definition) {
      if (key == "schemas") continue;
      const Json given = json_of(value);
      const bool is_limit =
          given.is_number() && !key.starts_with("backoff") && key != "deduplication-window";
      if (!is_limit || !effective.contains(key) || given < effective[key]) effective[key] = given;
    }
  }
  shape["effective_policy_definition"] = std::move(effective);
}

Json queue_shape(const Call& call, const std::string& host, const Queue& queue, Instant now) {
  const Depth depth = depth_of(queue);
  Json shape = declaration_of(host, queue);
  shape.update(totals_of(depth));
  shape["type"] = type_name_of(type_of(queue.spec));
  shape["exclusive"] = queue.spec.exclusive;
  shape["node"] = node_name;
  shape["state"] = "running";
  shape["consumers"] = depth.consumers;
  shape["message_stats"] = message_stats_of(queue.meter.tally(), queue.meter.rates(now));
  add_policies(shape, catalog_of(call).policies_of(host), queue);
  return shape;
}

Handled<> require_alike(const QueueSpec& wanted, const QueueSpec& found, std::string_view name) {
  const std::string_view property = difference(wanted, found);
  if (property.empty()) return {};
  return bad_request("The queue {} exists with another {}.", in_quotes(name), property);
}

}  // namespace

Outcome list_queues(Call& call) {
  return list_by_queue(call, [&](Listing& listing, const std::string& name, OperatorHandle& host,
                                 const Queue& queue, Cursor&) {
    if (listing.admits(queue.name)) listing.add(queue_shape(call, name, queue, host.now().instant));
    return Handled<>();
  });
}

Outcome get_queue(Call& call) {
  constexpr std::size_t consumers_shown_max = 200;
  const Handled<Visit*> visit = call.visit(call.part(0));
  KOINE_TRY(visit);
  OperatorHandle host = (*visit)->operate();
  const Handled<const Queue*> queue = handled(host.find_queue(call.part(1)), **visit, call.part(1));
  KOINE_TRY(queue);
  Json shape = queue_shape(call, call.part(0), **queue, host.now().instant);
  Json& details = shape["consumer_details"] = Json::array();
  for (const auto& group : (*queue)->groups) {
    for (const Consumer& consumer : group->consumers) {
      if (details.size() == consumers_shown_max) break;
      details.push_back(consumer_shape(call.part(0), consumer));
    }
  }
  return item_reply(call, shape);
}

Outcome put_queue(Call& call) {
  const Handled<Visit*> visit = call.visit(call.part(0));
  KOINE_TRY(visit);
  HostHandle& handle = *(*visit)->handle;
  const std::string& name = call.part(1);
  const Body body(call);
  QueueSpec spec{.durable = body.flag("durable"),
                 .auto_delete = body.flag("auto_delete"),
                 .arguments = body->object("arguments").fields()};
  KOINE_TRY(body.check());
  default_queue_type(spec, handle.default_type());
  if (const auto applied = apply_queue_arguments(spec); !applied)
    return bad_request("{}", applied.error().describe("queue " + in_quotes(name)));
  KOINE_TRY(handled(handle.check_declare_queue(name, spec), **visit, name));
  if (name.starts_with(reserved_prefix)) return forbidden("The prefix amq. is reserved.");

  const Answer<QueueInfo> found = handle.find_queue(name);
  if (!found && found.error() == Error::QueueNotFound) {
    KOINE_TRY(handled(handle.create_queue(name, spec), **visit, name));
    return Reply{201};
  }
  KOINE_TRY(handled(found, **visit, name));
  KOINE_TRY(require_alike(spec, *found->spec, name));
  return Reply{};
}

Outcome delete_queue(Call& call) {
  const Handled<Visit*> visit = call.visit(call.part(0));
  KOINE_TRY(visit);
  const Handled<bool> if_unused = call.flag("if-unused");
  KOINE_TRY(if_unused);
  const Handled<bool> if_empty = call.flag("if-empty");
  KOINE_TRY(if_empty);
  const std::string& name = call.part(1);
  KOINE_TRY(handled((*visit)->handle->delete_queue(name, {*if_unused, *if_empty}), **visit, name));
  return Reply{};
}

Outcome purge_queue(Call& call) {
  const Handled<Visit*> visit = call.visit(call.part(0));
  KOINE_TRY(visit);
  const std::string& name = call.part(1);
  const Answer<std::uint64_t> purged = (*visit)->handle->purge_queue(name);
  if (!purged && purged.error() == Error::GroupNotFound)
    return bad_request("{} is a stream or a topic, which this cannot purge.", in_quotes(name));
  KOINE_TRY(handled(purged, **visit, name));
  return Reply{};
}

}  // namespace koine::admin::rabbitmq
