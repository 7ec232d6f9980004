#pragma once

#include "doors/pulsar/web/reply.h"
#include "doors/pulsar/web/request.h"

// The HTTP paths by which a client finds topics, and what it needs to read them.

namespace koine::pulsar {

/// Clusters, tenants, namespaces, lists of topics and schemas. The path starts after /admin/v2.
Handled<WebReply> serve_directory(Client& client, const WebRequest& request);
Handled<WebReply> serve_lookup(Client& client, const WebRequest& request, std::string_view topic);

}  // namespace koine::pulsar
