#pragma once

#include "access/door.h"
#include "doors/pulsar/web/request.h"

// The doors inside a WebSocket. Each takes over `client` if it opens.

namespace koine::pulsar {

Handled<std::unique_ptr<Door>> open_socket_producer(std::unique_ptr<Client>& client,
                                                    std::string_view topic,
                                                    const WebRequest& request);
/// With no `subscription`, a reader.
Handled<std::unique_ptr<Door>> open_socket_consumer(std::unique_ptr<Client>& client,
                                                    std::string_view topic,
                                                    std::optional<std::string_view> subscription,
                                                    const WebRequest& request);

}  // namespace koine::pulsar
