#pragma once

#include "doors/pulsar/web/reply.h"
#include "doors/pulsar/web/request.h"

namespace koine::pulsar {

/// The paths under /admin/v2 and /lookup/v2.
Handled<WebReply> serve_admin(Client& client, WebRequest& request);

}  // namespace koine::pulsar
