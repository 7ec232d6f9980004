#pragma once

#include "doors/pulsar/web/json.h"
#include "doors/pulsar/web/request.h"

namespace koine::pulsar {

/// Of a plain topic, of one partition, or of all partitions together.
Handled<Json> stats_of(Client& client, const Topic& topic);

}  // namespace koine::pulsar
