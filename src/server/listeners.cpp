#include "server/listeners.h"

#include <boost/asio/ip/host_name.hpp>

#include <algorithm>

#include "server/relay_port.h"
#include "server/roaming_door.h"
#include "server/tls_stream.h"

namespace koine {
namespace {

std::string host_and_port(const LocalAddress& address, std::uint16_t port) {
  return Endpoint{address.text, port}.text();
}

/// A stock RabbitMQ's definitions have this user, whom RabbitMQ itself confines to localhost.
bool has_stock_guest(const Users& users) {
  const auto guest = users.by_name.find("guest");
  return guest != users.by_name.end() && !guest->second.has_full_rights && guest->second.password &&
         guest->second.password->matches("guest");
}

Result<std::vector<LocalAddress>> addresses_of(const Config& config, const Users& users,
                                               EventLoop& loop) {
  std::vector<LocalAddress> addresses;
  for (const std::string& name : config.bind) {
    const Result<LocalAddress> address = loop.resolve(name);
    KOINE_TRY(address);
    if (!address->is_loopback && users.by_name.empty() && !config.allow_anonymous) {
      return Failure{fmt::format(
          "no user is defined, so anyone who can reach {} could log in; add --user NAME:PASSWORD, "
          "or --allow-anonymous if that is what you want",
          name)};
    }
    if (!address->is_loopback && has_stock_guest(users) && !config.allow_anonymous) {
      return Failure{
          fmt::format("anyone who can reach {} could log in as guest with the password guest; "
                      "remove that user, "
                      "or add --allow-anonymous if that is what you want",
                      name)};
    }
    if (std::ranges::count(addresses, address->text, &LocalAddress::text) == 0) {
      addresses.push_back(*address);
    }
  }
  return addresses;
}

/// BlazingMQ's clients send no credentials, so its door must not be a way round the users.
Result<bool> may_open_bmq(const Config& config, const Users& users) {
  const std::string& user = config.bmq.user;
  if (!user.empty() && !users.by_name.contains(user)) {
    return Failure{fmt::format("listeners.bmq.user is '{}', but no such user is defined", user)};
  }
  if (!user.empty() || users.by_name.empty()) return true;
  log::info(
      "the bmq door is off: users are defined, and its clients cannot log in; set "
      "listeners.bmq.user to the user that they are to act as");
  return false;
}

/// Adds nothing to `opened` if the listener is left off.
Result<void> open_listener(const ListenerPlan::Listener& listener,
                           const std::vector<LocalAddress>& addresses, EventLoop& loop,
                           Connections& connections, std::vector<OpenListener>& opened) {
  const DoorKind& kind = *listener.kind;
  const std::string_view suffix = listener.tls ? "s" : "";
  const std::string name = fmt::format("{}{}", kind.name, suffix);
  const auto accept = [&kind, &loop, &connections,
                       tls = listener.tls](std::unique_ptr<Stream> stream) {
    connections.accept(tls ? with_tls(std::move(stream), tls, loop) : std::move(stream), kind);
  };
  std::uint16_t port = listener.port;
  for (const LocalAddress& address : addresses) {
    const auto bound = loop.listen(address, port, accept);
    const bool is_first = &address == &addresses.front();
    if (!bound && is_first && listener.is_default_port &&
        bound.error() == std::errc::address_in_use) {
      log::warning("the {} door is off: another program has port {}; set listeners.{}{}.port", name,
                   port, kind.name, listener.tls ? ".tls" : "");
      return {};
    }
    if (!bound) {
      return Failure{fmt::format("cannot open the {} door on {}: {}", name,
                                 host_and_port(address, port), bound.error().message())};
    }
    port = *bound;
  }
  const std::string scheme = listener.tls && !kind.tls_url_scheme.empty()
                                 ? std::string(kind.tls_url_scheme)
                                 : fmt::format("{}{}", kind.url_scheme, suffix);
  opened.push_back(
      {name, port, fmt::format("{}://{}", scheme, host_and_port(addresses.front(), port))});
  return {};
}

}  // namespace

Result<ListenerPlan> plan_listeners(const Config& config, const Users& users, EventLoop& loop) {
  const auto addresses = addresses_of(config, users, loop);
  KOINE_TRY(addresses);
  ListenerPlan plan{.addresses = *addresses};
  for (const DoorKind& kind : door_kinds()) {
    const auto configured = config.listeners.find(kind.name);
    const DoorConfig door =
        configured == config.listeners.end() ? DoorConfig{} : configured->second;
    if (kind.name == "bmq" && (door.plain.enabled || !door.tls_files.certificate.empty())) {
      const Result<bool> may_open = may_open_bmq(config, users);
      KOINE_TRY(may_open);
      if (!*may_open) continue;
    }
    const auto add = [&](const ListenerConfig& listener, std::uint16_t default_port,
                         TlsContext tls) {
      const std::uint16_t port = config.ephemeral_ports ? 0 : listener.port.value_or(default_port);
      plan.listeners.push_back({&kind, std::move(tls), port, port != 0 && !listener.port});
    };
    if (door.plain.enabled) add(door.plain, kind.default_port, nullptr);
    if (door.tls_files.certificate.empty() || !door.tls.enabled) continue;
    const Result<TlsContext> tls = load_tls_context(door.tls_files);
    if (!tls) return Failure{fmt::format("listeners.{}.tls: {}", kind.name, tls.error().message)};
    add(door.tls, kind.default_tls_port, *tls);
  }
  return plan;
}

Result<std::vector<OpenListener>> open_listeners(const ListenerPlan& plan, EventLoop& loop,
                                                 Connections& connections) {
  std::vector<OpenListener> opened;
  for (const ListenerPlan::Listener& listener : plan.listeners) {
    KOINE_TRY(open_listener(listener, plan.addresses, loop, connections, opened));
  }
  if (opened.empty()) return Failure{"no door is open"};
  return opened;
}

Result<Endpoint> open_relay_listener(const Config& config, const ListenerPlan& plan,
                                     const TlsContext& tls, EventLoop& loop,
                                     Connections& connections) {
  const auto accept = [&loop, &connections, tls](std::unique_ptr<Stream> stream) {
    connections.accept(with_tls(std::move(stream), tls, loop), relay_kind());
  };
  const ClusterSettings& settings = config.cluster;
  std::uint16_t port =
      config.ephemeral_ports ? 0 : settings.port.value_or(relay_kind().default_port);
  for (const LocalAddress& address : plan.addresses) {
    auto bound = loop.listen(address, port, accept);
    // The others learn the port from the database, so any will do for a second broker on a machine.
    if (!bound && &address == &plan.addresses.front() && !settings.port && !settings.advertised)
      bound = loop.listen(address, 0, accept);
    if (!bound)
      return Failure{fmt::format("cannot listen for other brokers on {}: {}",
                                 host_and_port(address, port), bound.error().message())};
    port = *bound;
  }
  if (settings.advertised) return *settings.advertised;
  const auto outer = std::ranges::find(plan.addresses, false, &LocalAddress::is_loopback);
  const std::string& address =
      (outer != plan.addresses.end() ? *outer : plan.addresses.front()).text;
  return Endpoint{address == "0.0.0.0" || address == "::" ? boost::asio::ip::host_name() : address,
                  port};
}

}  // namespace koine
