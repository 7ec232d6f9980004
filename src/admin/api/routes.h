#pragma once

#include <span>

#include "admin/calls/call.h"

namespace koine::admin::api {

// Koine's own API. docs/openapi.yaml describes each of these.

[[nodiscard]] std::span<const Route> routes();

Outcome get_readiness(Call& call);
Outcome get_cluster(Call& call);
Outcome get_metrics(Call& call);
Outcome get_overview(Call& call);
Outcome get_flow(Call& call);
Outcome list_queues(Call& call);
Outcome get_queue(Call& call);
Outcome get_why(Call& call);
Outcome get_trace(Call& call);
Outcome list_messages(Call& call);
Outcome delete_message(Call& call);
Outcome count_dead_letters(Call& call);
Outcome redrive(Call& call);
Outcome purge(Call& call);
Outcome put_group(Call& call);
Outcome delete_group(Call& call);
Outcome publish(Call& call);

}  // namespace koine::admin::api
