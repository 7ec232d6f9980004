#include <algorithm>

#include "admin/api/routes.h"
#include "admin/api/survey.h"
#include "admin/api/views.h"
#include "base/version.h"
#include "core/state.h"

namespace koine::admin::api {

Outcome get_overview(Call& call) {
  const Handled<Visit*> visit = call.visit();
  KOINE_TRY(visit);
  auto& survey = call.state<Survey>();
  KOINE_TRY(survey.go_on(call, **visit));

  OperatorHandle host = (*visit)->operate();
  Json listeners = Json::array();
  for (const OpenListener& listener : call.broker().listeners) {
    listeners.push_back({{"name", listener.name}, {"port", listener.port}, {"url", listener.url}});
  }
  DoorCounts doors;
  for (const auto& [id, party] : host.parties()) count_door(doors, party->door);
  Json connections = Json::object();
  for (const auto& [door, count] : doors) {
    if (door != api_door) connections[std::string(door)] = count;
  }
  Json overview{{"version", version()},
                {"started_at", json_of(call.broker().started_at)},
                {"now", json_of(host.now().wall)},
                {"user", null_if_empty(call.principal().name())},
                {"is_open", call.gate().is_open_to_all()},
                {"vhost", (*visit)->handle->host_name()},
                {"vhosts", call.gate().hosts_of(call.principal())},
                {"listeners", std::move(listeners)},
                {"queues", survey.rows.size()},
                {"exchanges", host.state().exchanges().size()},
                {"connections", std::move(connections)},
                {"delayed", host.state().delayed().size()},
                {"is_disk_full", host.is_disk_full()},
                {"is_clustered", call.broker().cluster != nullptr}};
  overview.update(view_of(survey.depth));
  overview.update(view_of(host.meter(), host.now().instant));
  return json_reply(overview);
}

}  // namespace koine::admin::api
