#include <algorithm>

#include "admin/api/routes.h"
#include "admin/api/views.h"
#include "admin/calls/json.h"

// Which broker serves what, and whether this one is fit to.
namespace koine::admin::api {

namespace {

Reply readiness(Json facts, std::string_view obstacle) {
  facts["status"] = obstacle.empty() ? "ok" : "failed";
  if (!obstacle.empty()) facts["reason"] = obstacle;
  return json_reply(facts, obstacle.empty() ? 200 : 503);
}

}  // namespace

// A broker on files listens only once every host is recovered, and until it stops.
Outcome get_readiness(Call& call) {
  const std::optional<std::string> asked = call.text("vhost");
  std::string_view obstacle;
  if (asked && !call.gate().is_here(*asked)) obstacle = "This broker does not serve that host.";
  if (call.gate().full_host_count() > 0) obstacle = "The disk is full.";
  if (!call.broker().cluster) return readiness(Json::object(), obstacle);

  const ClusterView view = call.broker().cluster();
  Json facts{{"broker", view.name},
             {"owns", std::ranges::count(view.hosts, true, &ClusterView::Placed::is_here)}};
  if (asked) {
    const auto host = std::ranges::find(view.hosts, *asked, &ClusterView::Placed::name);
    facts["owner"] = null_if_empty(host != view.hosts.end() ? host->owner : "");
  }
  return readiness(std::move(facts),
                   view.has_lease ? obstacle : "This broker has no lease from its database.");
}

Outcome get_cluster(Call& call) {
  const bool is_clustered = call.broker().cluster != nullptr;
  const ClusterView view = is_clustered ? call.broker().cluster() : ClusterView();
  Json brokers = Json::array();
  for (const ClusterView::Member& it : view.brokers)
    brokers.push_back({{"name", it.name}, {"address", it.address}, {"is_taking", it.is_taking}});
  Json hosts = Json::array();
  const std::vector<std::string> allowed = call.gate().hosts_of(call.principal());
  for (const ClusterView::Placed& it : view.hosts) {
    if (!std::ranges::binary_search(allowed, it.name)) continue;
    hosts.push_back({{"name", it.name},
                     {"owner", null_if_empty(it.owner)},
                     {"epoch", it.epoch},
                     {"is_here", it.is_here},
                     {"lag_bytes", it.lag_bytes}});
  }
  return json_reply({{"is_clustered", is_clustered},
                     {"broker", null_if_empty(view.name)},
                     {"has_lease", view.has_lease},
                     {"has_standby", view.has_standby},
                     {"brokers", std::move(brokers)},
                     {"hosts", std::move(hosts)}});
}

}  // namespace koine::admin::api
