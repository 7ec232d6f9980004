#include "server/listeners.h"

#include <algorithm>

namespace koine {
namespace {

std::string host_and_port(const LocalAddress& address, std::uint16_t port) {
  const bool is_v6 = address.text.find(':') != std::string::npos;
  return is_v6 ? fmt::format("[{}]:{}", address.text, port)
               : fmt::format("{}:{}", address.text, port);
}

}  // namespace

Result<std::vector<LocalAddress>> addresses_of(const Config& config, const Gate& gate,
                                               EventLoop& loop) {
  std::vector<LocalAddress> addresses;
  for (const std::string& name : config.bind) {
    const Result<LocalAddress> address = loop.resolve(name);
    KOINE_TRY(address);
    if (!address->is_loopback && gate.is_open_to_all() && !config.allow_anonymous) {
      return Failure{fmt::format(
          "no user is defined, so anyone who can reach {} could log in; add --user NAME:PASSWORD, "
          "or --allow-anonymous if that is what you want",
          name)};
    }
    if (std::ranges::count(addresses, address->text, &LocalAddress::text) == 0)
      addresses.push_back(*address);
  }
  return addresses;
}

Result<std::vector<OpenListener>> open_listeners(const Config& config,
                                                 const std::vector<LocalAddress>& addresses,
                                                 EventLoop& loop, Connections& connections) {
  std::vector<OpenListener> opened;
  for (const DoorKind& kind : door_kinds()) {
    const auto configured = config.listeners.find(kind.name);
    const ListenerConfig listener =
        configured == config.listeners.end() ? ListenerConfig{} : configured->second;
    if (!listener.enabled) continue;
    std::uint16_t port = config.ephemeral_ports ? 0 : listener.port.value_or(kind.default_port);
    for (const LocalAddress& address : addresses) {
      const auto bound = loop.listen(address, port, [&](std::unique_ptr<Stream> stream) {
        connections.accept(std::move(stream), kind);
      });
      const bool is_first = &address == &addresses.front();
      if (!bound && is_first && !listener.port && bound.error() == std::errc::address_in_use) {
        log::warning("the {} door is off: another program has port {}; set listeners.{}.port",
                     kind.name, port, kind.name);
        break;
      }
      if (!bound) {
        return Failure{fmt::format("cannot open the {} door on {}: {}", kind.name,
                                   host_and_port(address, port), bound.error().message())};
      }
      port = *bound;
      if (!is_first) continue;
      opened.push_back({std::string(kind.name), port,
                        fmt::format("{}://{}", kind.url_scheme, host_and_port(address, port))});
    }
  }
  if (opened.empty()) return Failure{"no door is open"};
  return opened;
}

}  // namespace koine
