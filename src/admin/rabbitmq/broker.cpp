#include "admin/rabbitmq/handlers.h"
#include "admin/rabbitmq/listing.h"
#include "admin/rabbitmq/shapes.h"
#include "base/text.h"
#include "base/version.h"

namespace koine::admin::rabbitmq {
namespace {

constexpr std::string_view cluster_name = "koine";

struct Census {
  Handled<> add(const Call& call, OperatorHandle& host, Cursor& cursor) {
    KOINE_TRY(sweep(call, host.state().queues(), cursor.queue, [&](const Queue& queue) {
      if (host.may_see(queue)) add(queue, host.now().instant);
      return Handled<>();
    }));
    KOINE_TRY(sweep(call, host.state().exchanges(), cursor.exchange, [&](const Exchange& it) {
      if (!it.name.empty() && host.may_see(it.name)) ++exchange_count;
      return Handled<>();
    }));
    KOINE_TRY(sweep(call, host.parties(), cursor.party, [&](const Party& party) {
      if (party.door != api_door &&
          (party.user == call.principal().name() || has_role(call, Role::Monitoring)))
        ++connection_count;
      return Handled<>();
    }));
    // The default exchange.
    ++exchange_count;
    return {};
  }

  void add(const Queue& queue, Instant now) {
    ++queue_count;
    depth += depth_of(queue);
    for (const auto field :
         {&Tally::published, &Tally::delivered, &Tally::redelivered, &Tally::settled})
      tally.*field += queue.meter.tally().*field;
    const Rates own = queue.meter.rates(now);
    for (const auto field : {&Rates::published, &Rates::delivered, &Rates::settled})
      rates.*field += own.*field;
  }

  Tour tour;
  Depth depth;
  Tally tally;
  Rates rates;
  std::size_t queue_count = 0;
  std::size_t exchange_count = 0;
  std::size_t connection_count = 0;
};

Json node_shape(const Call& call) {
  return {{"name", node_name},
          {"type", "disc"},
          {"running", true},
          {"being_drained", false},
          {"partitions", Json::array()},
          {"mem_alarm", false},
          {"disk_free_alarm", call.gate().full_host_count() > 0},
          {"uptime", (call.gate().wall_time() - call.broker().started_at).count()}};
}

}  // namespace

Outcome get_overview(Call& call) {
  auto& census = call.state<Census>();
  KOINE_TRY(census.tour.visit_hosts(call, [&](const std::string&, OperatorHandle& host,
                                              Cursor& at) { return census.add(call, host, at); }));
  Json listeners = Json::array();
  for (const OpenListener& listener : call.broker().listeners) {
    const std::string address = listener.url.substr(listener.url.find("://") + 3);
    listeners.push_back({{"node", node_name},
                         {"protocol", protocol_of(listener)},
                         {"ip_address", parse_endpoint(address).value_or(Endpoint{}).host},
                         {"port", listener.port}});
  }
  Json types = Json::array();
  for (const char* type :
       {"direct", "fanout", "headers", "topic", "x-consistent-hash", "x-delayed-message"})
    types.push_back({{"name", type}, {"enabled", true}});
  return item_reply(call, {{"product_name", "Koine"},
                           {"product_version", version()},
                           {"rabbitmq_version", rabbitmq_version},
                           {"management_version", rabbitmq_version},
                           {"cluster_name", cluster_name},
                           {"node", node_name},
                           {"rates_mode", "basic"},
                           {"default_queue_type", "classic"},
                           {"exchange_types", std::move(types)},
                           {"listeners", std::move(listeners)},
                           {"contexts", Json::array()},
                           {"message_stats", message_stats_of(census.tally, census.rates)},
                           {"queue_totals", totals_of(census.depth)},
                           {"object_totals",
                            {{"queues", census.queue_count},
                             {"exchanges", census.exchange_count},
                             {"connections", census.connection_count},
                             {"consumers", census.depth.consumers}}}});
}

Outcome get_own_user(Call& call) {
  const Principal& principal = call.principal();
  Json user = declaration_of(principal.name(), principal.user());
  for (const char* hidden : {"password_hash", "hashing_algorithm", "limits"}) user.erase(hidden);
  user["is_internal_user"] = true;
  return item_reply(call, user);
}

Outcome get_cluster_name(Call& /*call*/) { return json_reply({{"name", cluster_name}}); }

Outcome list_nodes(Call& call) {
  Reply reply = item_reply(call, node_shape(call));
  reply.body = fmt::format("[{}]", reply.body);
  return reply;
}

Outcome get_node(Call& call) {
  if (call.part(0) != node_name) return not_found("There is no node {}.", in_quotes(call.part(0)));
  return item_reply(call, node_shape(call));
}

}  // namespace koine::admin::rabbitmq
