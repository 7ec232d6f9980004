#include "admin/rabbitmq/handlers.h"
#include "admin/rabbitmq/listing.h"
#include "admin/rabbitmq/shapes.h"
#include "base/log/log.h"
#include "base/text.h"
#include "core/host.h"

// Connections, of every door, and their consumers.
namespace koine::admin::rabbitmq {
namespace {

Json connection_shape(const std::string& host, const Party& party) {
  Json shape = party_shape(party);
  shape.update({{"vhost", host},
                {"protocol", party.door},
                {"type", "network"},
                {"state", "running"},
                {"connected_at", json_of(party.since)},
                {"client_properties", Json::object()}});
  if (!party.name.empty())
    shape["user_provided_name"] = shape["client_properties"]["connection_name"] = party.name;
  return shape;
}

/// `see(host, party)` for those that the user may know of: its own, or all if it monitors.
template <typename See>
Handled<> sweep_connections(const Call& call, Tour& tour, bool path_names_host, See see) {
  const bool sees_all = has_role(call, Role::Monitoring);
  const auto list = [&]() -> Handled<std::vector<std::string>> {
    if (path_names_host) return hosts_for(call, Role::Monitoring);
    return catalog_of(call).host_names();
  };
  return tour.go_on(call, list, [&](const std::string& name, Cursor& cursor) -> Handled<> {
    const Host* host = catalog_of(call).find_host(name);
    const bool is_named = path_names_host && call.part_count() > 0;
    if (host == nullptr)
      return is_named && call.gate().has_host(name) ? call.divert(name) : Handled<>();
    return sweep(call, host->context().parties, cursor.party, [&](const Party& party) {
      if (party.door != api_door && (sees_all || party.user == call.principal().name()))
        see(name, party);
      return Handled<>();
    });
  });
}

/// With no `user`, the path may name a host.
Outcome list_connections_of(Call& call, const std::string* user) {
  const Handled<Listing*> found = Listing::of(call);
  KOINE_TRY(found);
  Listing& listing = **found;
  KOINE_TRY(sweep_connections(
      call, listing.tour, user == nullptr, [&](const std::string& host, const Party& party) {
        if ((user == nullptr || party.user == *user) && listing.admits(connection_name(party)))
          listing.add(connection_shape(host, party));
      }));
  return listing.finish(call);
}

struct ConnectionSearch {
  Tour tour;
  Json found;
};

Fault no_such_connection(const Call& call) {
  return not_found("There is no connection {}.", in_quotes(call.part(0)));
}

bool may_close_those_of(const Call& call, std::string_view user) {
  return user == call.principal().name() || has_role(call, Role::Administrator);
}

void close_party(const Call& call, const Party& party) {
  log::info("user '{}' closes the connection {}", call.principal().name(), connection_name(party));
  party.evict();
}

}  // namespace

Outcome list_connections(Call& call) { return list_connections_of(call, nullptr); }

Outcome list_user_connections(Call& call) { return list_connections_of(call, &call.part(0)); }

Outcome get_connection(Call& call) {
  auto& search = call.state<ConnectionSearch>();
  KOINE_TRY(
      sweep_connections(call, search.tour, false, [&](const std::string& host, const Party& party) {
        if (connection_name(party) == call.part(0)) search.found = connection_shape(host, party);
      }));
  if (search.found.is_null()) return no_such_connection(call);
  return item_reply(call, search.found);
}

Outcome close_connection(Call& call) {
  auto& search = call.state<ConnectionSearch>();
  KOINE_TRY(
      sweep_connections(call, search.tour, false, [&](const std::string&, const Party& party) {
        if (connection_name(party) != call.part(0)) return;
        const bool may_close = may_close_those_of(call, party.user);
        if (may_close) close_party(call, party);
        search.found = may_close;
      }));
  if (search.found.is_null()) return no_such_connection(call);
  if (!search.found.get<bool>()) KOINE_TRY(require_role(call, Role::Administrator));
  return Reply{};
}

Outcome close_user_connections(Call& call) {
  const std::string& user = call.part(0);
  if (!may_close_those_of(call, user)) KOINE_TRY(require_role(call, Role::Administrator));
  KOINE_TRY(sweep_connections(call, call.state<Tour>(), false,
                              [&](const std::string&, const Party& party) {
                                if (party.user == user) close_party(call, party);
                              }));
  return Reply{};
}

Outcome list_consumers(Call& call) {
  return list_by_queue(call, [&](Listing& listing, const std::string& name, OperatorHandle&,
                                 const Queue& queue, Cursor& cursor) {
    return sweep_consumers(call, queue, cursor, [&](const Consumer& consumer) {
      if (listing.admits(queue.name)) listing.add(consumer_shape(name, consumer));
    });
  });
}

}  // namespace koine::admin::rabbitmq
