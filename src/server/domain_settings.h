#pragma once

#include "server/config.h"
#include "server/schema.h"

namespace koine {

/// The tables under `domains`, which configure BlazingMQ's domains.
void add_domain_settings(Schema& schema, bmq::Domains& domains);

}  // namespace koine
