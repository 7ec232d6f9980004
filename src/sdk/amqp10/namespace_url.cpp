#include "sdk/amqp10/namespace_url.h"

#include <algorithm>

#include "sdk/amqp10/link_transport.h"

namespace koine::sdk::proton {

Url with_namespace_defaults(Url url) {
  const auto is_local = [](const Endpoint& it) { return is_loopback(it.host); };
  url.tls = url.tls.value_or(!std::ranges::all_of(url.hosts, is_local));
  for (Endpoint& endpoint : url.hosts) {
    // Azure has one port and always TLS, so any other bare name is a machine's.
    if (*url.tls && endpoint.port == 0 && !is_local(endpoint) &&
        endpoint.host.find_first_of(".:") == std::string::npos) {
      endpoint.host += ".servicebus.windows.net";
    }
  }
  url.hosts = url.endpoints(*url.tls ? tls_port : plain_port);
  return url;
}

}  // namespace koine::sdk::proton
