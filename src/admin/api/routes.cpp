#include "admin/api/routes.h"

#include "admin/calls/json.h"

namespace koine::admin::api {

namespace {

Outcome get_health(Call& /*call*/) { return json_reply({{"status", "ok"}}); }

}  // namespace

std::span<const Route> routes() {
  static constexpr std::array all{
      Route{"GET", "/health", get_health, std::nullopt, true},
      Route{"GET", "/ready", get_readiness, "vhost", true},
      Route{"GET", "/metrics", get_metrics},
      Route{"GET", "/api/v1/cluster", get_cluster, ""},
      Route{"GET", "/api/v1/overview", get_overview, "vhost"},
      Route{"GET", "/api/v1/flow", get_flow, "vhost"},
      Route{"GET", "/api/v1/queues", list_queues, "vhost search dead_letters sort offset limit"},
      Route{"GET", "/api/v1/queues/{}", get_queue, "vhost"},
      Route{"GET", "/api/v1/queues/{}/why", get_why, "vhost"},
      Route{"GET", "/api/v1/queues/{}/messages", list_messages,
            "vhost group state ref id search filter selector reason from cursor time_limit_ms "
            "limit body_size"},
      Route{"DELETE", "/api/v1/queues/{}/messages/{}", delete_message, "vhost group"},
      Route{"GET", "/api/v1/queues/{}/dead-letters", count_dead_letters,
            "vhost group cursor time_limit_ms"},
      Route{"POST", "/api/v1/queues/{}/redrive", redrive,
            "vhost group ref id search filter selector reason from cursor time_limit_ms to limit "
            "dry_run bypass"},
      Route{"POST", "/api/v1/queues/{}/purge", purge, "vhost group all_groups delayed"},
      Route{"PUT", "/api/v1/queues/{}/groups/{}", put_group, "vhost start filter selector"},
      Route{"DELETE", "/api/v1/queues/{}/groups/{}", delete_group, "vhost"},
      Route{"POST", "/api/v1/publish", publish, "vhost"},
      Route{"GET", "/api/v1/trace", get_trace, "vhost id queue ref"},
  };
  return all;
}

}  // namespace koine::admin::api
