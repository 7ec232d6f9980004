#include "admin/rabbitmq/routes.h"

#include "admin/rabbitmq/handlers.h"
#include "base/log/log.h"

namespace koine::admin::rabbitmq {
namespace {

using Handler = Outcome (*)(Call&);

/// RabbitMQ's clients know neither 403 nor 409.
template <Handler handle>
Outcome for_anyone(Call& call) {
  Outcome outcome = handle(call);
  if (outcome) return outcome;
  const Fault& fault = outcome.error();
  if (fault.status == 403) return Fault{401, "not_authorised", fault.reason};
  if (fault.status == 409) return bad_request("{}", fault.reason);
  return fault;
}

template <Role role, Handler handle>
Outcome with_role(Call& call) {
  KOINE_TRY(require_role(call, role));
  return handle(call);
}

template <Handler handle>
constexpr Handler for_administrators = for_anyone<with_role<Role::Administrator, handle>>;
template <Handler handle>
constexpr Handler for_policymakers = for_anyone<with_role<Role::Policymaker, handle>>;
template <Handler handle>
constexpr Handler for_monitors = for_anyone<with_role<Role::Monitoring, handle>>;

struct Changing {
  Plan plan;
  std::optional<Catalog::Receipt> receipt;
};

template <Handled<> (*make_plan)(Call&, Plan&)>
Outcome changing(Call& call) {
  auto& [plan, receipt] = call.state<Changing>();
  if (!receipt) {
    if (!catalog_of(call).is_kept_here()) return call.divert(catalog_host);
    plan.change = {};
    KOINE_TRY(make_plan(call, plan));
    const Handled<Catalog::Receipt> made = catalog_of(call).change(std::move(plan.change));
    KOINE_TRY(made);
    receipt = *made;
    log::info("user '{}' made a change: {} {}", call.principal().name(), call.request().method,
              call.request().path());
  }
  KOINE_TRY(catalog_of(call).confirm(*receipt));
  return Reply{plan.creates ? 201 : 204};
}

constexpr std::array broker_routes{
    Route{"GET", "/api/overview", for_anyone<get_overview>},
    Route{"GET", "/api/whoami", get_own_user},
    Route{"GET", "/api/cluster-name", get_cluster_name},
    Route{"GET", "/api/nodes", for_monitors<list_nodes>},
    Route{"GET", "/api/nodes/{}", for_monitors<get_node>},
    Route{"GET", "/api/aliveness-test/{}", for_anyone<check_aliveness>},
    Route{"GET", "/api/health/checks/alarms", check_alarms},
    Route{"GET", "/api/health/checks/local-alarms", check_alarms},
    Route{"GET", "/api/health/checks/virtual-hosts", check_serving},
    Route{"GET", "/api/health/checks/is-in-service", check_serving},
    Route{"GET", "/api/health/checks/ready-to-serve-clients", check_serving},
    Route{"GET", "/api/health/checks/node-is-quorum-critical", check_serving},
    Route{"GET", "/api/health/checks/port-listener/{}", check_port},
    Route{"GET", "/api/health/checks/protocol-listener/{}", check_protocol},
    Route{"GET", "/api/connections", for_anyone<list_connections>},
    Route{"GET", "/api/vhosts/{}/connections", for_anyone<list_connections>},
    Route{"GET", "/api/connections/{}", get_connection},
    Route{"DELETE", "/api/connections/{}", for_anyone<close_connection>},
    Route{"GET", "/api/connections/username/{}", list_user_connections},
    Route{"DELETE", "/api/connections/username/{}", for_anyone<close_user_connections>},
    Route{"GET", "/api/consumers", for_anyone<list_consumers>},
    Route{"GET", "/api/consumers/{}", for_anyone<list_consumers>},
};

constexpr std::array topology_routes{
    Route{"GET", "/api/queues", for_anyone<list_queues>},
    Route{"GET", "/api/queues/{}", for_anyone<list_queues>},
    Route{"GET", "/api/queues/{}/{}", for_anyone<get_queue>},
    Route{"PUT", "/api/queues/{}/{}", for_anyone<put_queue>},
    Route{"DELETE", "/api/queues/{}/{}", for_anyone<delete_queue>, "if-empty if-unused"},
    Route{"DELETE", "/api/queues/{}/{}/contents", for_anyone<purge_queue>},
    Route{"GET", "/api/queues/{}/{}/bindings", for_anyone<list_bindings_to_queue>},
    Route{"POST", "/api/queues/{}/{}/get", for_anyone<take_messages>},
    Route{"GET", "/api/exchanges", for_anyone<list_exchanges>},
    Route{"GET", "/api/exchanges/{}", for_anyone<list_exchanges>},
    Route{"GET", "/api/exchanges/{}/{}", for_anyone<get_exchange>},
    Route{"PUT", "/api/exchanges/{}/{}", for_anyone<put_exchange>},
    Route{"DELETE", "/api/exchanges/{}/{}", for_anyone<delete_exchange>, "if-unused"},
    Route{"GET", "/api/exchanges/{}/{}/bindings/source", for_anyone<list_bindings_from>},
    Route{"GET", "/api/exchanges/{}/{}/bindings/destination",
          for_anyone<list_bindings_to_exchange>},
    Route{"POST", "/api/exchanges/{}/{}/publish", for_anyone<publish>},
    Route{"GET", "/api/bindings", for_anyone<list_bindings>},
    Route{"GET", "/api/bindings/{}", for_anyone<list_bindings>},
    Route{"GET", "/api/bindings/{}/e/{}/{}/{}", for_anyone<list_bindings_between>},
    Route{"POST", "/api/bindings/{}/e/{}/{}/{}", for_anyone<post_binding>},
    Route{"GET", "/api/bindings/{}/e/{}/{}/{}/{}", for_anyone<get_binding>},
    Route{"DELETE", "/api/bindings/{}/e/{}/{}/{}/{}", for_anyone<delete_binding>},
};

constexpr std::array catalog_routes{
    Route{"GET", "/api/vhosts", list_hosts},
    Route{"GET", "/api/vhosts/{}", for_monitors<get_host>},
    Route{"PUT", "/api/vhosts/{}", for_administrators<changing<put_host>>},
    Route{"DELETE", "/api/vhosts/{}", for_administrators<changing<delete_host>>},
    Route{"GET", "/api/vhosts/{}/permissions", for_administrators<list_permissions>},
    Route{"GET", "/api/users", for_administrators<list_users>},
    Route{"GET", "/api/users/without-permissions",
          for_administrators<list_users_without_permissions>},
    Route{"POST", "/api/users/bulk-delete", for_administrators<changing<delete_users>>},
    Route{"GET", "/api/users/{}", for_administrators<get_user>},
    Route{"PUT", "/api/users/{}", for_administrators<changing<put_user>>},
    Route{"DELETE", "/api/users/{}", for_administrators<changing<delete_user>>},
    Route{"GET", "/api/users/{}/permissions", for_administrators<list_user_permissions>},
    Route{"GET", "/api/permissions", for_administrators<list_permissions>},
    Route{"GET", "/api/permissions/{}/{}", for_administrators<get_permissions>},
    Route{"PUT", "/api/permissions/{}/{}", for_administrators<changing<put_permissions>>},
    Route{"DELETE", "/api/permissions/{}/{}", for_administrators<changing<delete_permissions>>},
    Route{"GET", "/api/policies", for_anyone<list_policies>},
    Route{"GET", "/api/policies/{}", for_anyone<list_policies>},
    Route{"GET", "/api/policies/{}/{}", for_anyone<get_policy>},
    Route{"PUT", "/api/policies/{}/{}", for_policymakers<changing<put_policy>>},
    Route{"DELETE", "/api/policies/{}/{}", for_policymakers<changing<delete_policy>>},
    Route{"GET", "/api/operator-policies", for_anyone<list_policies>},
    Route{"GET", "/api/operator-policies/{}", for_anyone<list_policies>},
    Route{"GET", "/api/operator-policies/{}/{}", for_anyone<get_policy>},
    Route{"PUT", "/api/operator-policies/{}/{}", for_administrators<changing<put_policy>>},
    Route{"DELETE", "/api/operator-policies/{}/{}", for_administrators<changing<delete_policy>>},
    Route{"GET", "/api/definitions", for_administrators<export_definitions>},
    Route{"POST", "/api/definitions", for_administrators<import_definitions>},
    Route{"GET", "/api/definitions/{}", for_administrators<export_definitions>},
    Route{"POST", "/api/definitions/{}", for_administrators<import_definitions>},
};

}  // namespace

std::span<const Route> routes() {
  static const std::vector<Route> all = [] {
    std::vector<Route> joined(broker_routes.begin(), broker_routes.end());
    joined.insert(joined.end(), topology_routes.begin(), topology_routes.end());
    joined.insert(joined.end(), catalog_routes.begin(), catalog_routes.end());
    return joined;
  }();
  return all;
}

}  // namespace koine::admin::rabbitmq
