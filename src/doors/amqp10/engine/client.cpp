#include "doors/amqp10/engine/client.h"

namespace koine::amqp10 {

Handled Client::enter(const Principal& principal) {
  const std::string& host = host_name.empty() ? principal.default_host() : host_name;
  auto opened = gate.open(principal, host, link);
  if (opened) {
    handle = std::move(*opened);
    handle->set_client_name(container_id);
    link.establish(keep_alive);
    return {};
  }
  switch (opened.error()) {
    case Denial::NoSuchHost:
      return refuse(condition::not_found, "there is no virtual host {}", in_quotes(host));
    case Denial::HostForbidden:
      return refuse(condition::unauthorized, "this user may not enter virtual host {}",
                    in_quotes(host));
    case Denial::TooManyConnections:
      return refuse(condition::limit_exceeded, "the broker's connection limit is reached");
  }
  KOINE_UNREACHABLE();
}

}  // namespace koine::amqp10
