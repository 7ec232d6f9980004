#pragma once

#include "admin/catalog/hashing.h"
#include "admin/rabbitmq/requests.h"

// A list whose route may or may not name a host finds that name as the first part of the path.
namespace koine::admin::rabbitmq {

/// What a request wants of the catalog. It is planned anew until the catalog takes it.
struct Plan {
  CatalogChange change;
  bool creates = false;
  /// This alone is kept from one planning to the next.
  Hashing hashing;
};

// broker.cpp
Outcome get_overview(Call& call);
Outcome get_own_user(Call& call);
Outcome get_cluster_name(Call& call);
Outcome list_nodes(Call& call);
Outcome get_node(Call& call);

// health.cpp
Outcome check_serving(Call& call);
Outcome check_alarms(Call& call);
Outcome check_aliveness(Call& call);
Outcome check_port(Call& call);
Outcome check_protocol(Call& call);

// queues.cpp
Outcome list_queues(Call& call);
Outcome get_queue(Call& call);
Outcome put_queue(Call& call);
Outcome delete_queue(Call& call);
Outcome purge_queue(Call& call);

// exchanges.cpp
Outcome list_exchanges(Call& call);
Outcome get_exchange(Call& call);
Outcome put_exchange(Call& call);
Outcome delete_exchange(Call& call);

// taking.cpp and publishing.cpp
Outcome take_messages(Call& call);
Outcome publish(Call& call);

// bindings.cpp
Outcome list_bindings(Call& call);
Outcome list_bindings_from(Call& call);
Outcome list_bindings_to_exchange(Call& call);
Outcome list_bindings_to_queue(Call& call);
// The parts of these are the host, the source, `q` or `e`, the destination and the properties' key.
Outcome list_bindings_between(Call& call);
Outcome post_binding(Call& call);
Outcome get_binding(Call& call);
Outcome delete_binding(Call& call);

// clients.cpp
Outcome list_connections(Call& call);
Outcome list_user_connections(Call& call);
Outcome get_connection(Call& call);
Outcome close_connection(Call& call);
Outcome close_user_connections(Call& call);
Outcome list_consumers(Call& call);

// hosts.cpp
Outcome list_hosts(Call& call);
Outcome get_host(Call& call);
Handled<> put_host(Call& call, Plan& plan);
Handled<> delete_host(Call& call, Plan& plan);

// users.cpp
Outcome list_users(Call& call);
Outcome list_users_without_permissions(Call& call);
Outcome get_user(Call& call);
Handled<> put_user(Call& call, Plan& plan);
Handled<> delete_user(Call& call, Plan& plan);
Handled<> delete_users(Call& call, Plan& plan);

// permissions.cpp
Outcome list_permissions(Call& call);
Outcome list_user_permissions(Call& call);
Outcome get_permissions(Call& call);
Handled<> put_permissions(Call& call, Plan& plan);
Handled<> delete_permissions(Call& call, Plan& plan);

// policies.cpp. These serve operator policies too.
Outcome list_policies(Call& call);
Outcome get_policy(Call& call);
Handled<> put_policy(Call& call, Plan& plan);
Handled<> delete_policy(Call& call, Plan& plan);

// export.cpp and import.cpp
Outcome export_definitions(Call& call);
Outcome import_definitions(Call& call);

}  // namespace koine::admin::rabbitmq
