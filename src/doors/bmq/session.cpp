#include "doors/bmq/session.h"

#include "wire/bmq/control_codec.h"

namespace koine::bmq {
namespace {

Result<std::unique_ptr<HostHandle>> admit(Gate& gate, Link& link, const Settings& settings,
                                          const ClientIdentity& client) {
  if (client.client_type == ClientType::Broker || client.client_type == ClientType::Admin) {
    return Failure{"Koine serves clients, and neither BlazingMQ's brokers nor its admin tools"};
  }
  const std::optional<Principal> principal = gate.act_as(settings.user);
  if (!principal) return Failure{"the door has no user to act as"};
  auto handle = gate.open(*principal, principal->default_host(), link);
  if (handle) return std::move(*handle);
  switch (handle.error()) {
    case Denial::NoSuchHost:
    case Denial::HostForbidden: return Failure{"the door's user may not use its default host"};
    case Denial::TooManyConnections: return Failure{"too many connections"};
  }
  KOINE_UNREACHABLE();
}

Dialect dialect_of(const ClientIdentity& client, Encoding encoding) {
  const bool has_new_style = has_feature(client.features, "MPS", "MESSAGE_PROPERTIES_EX");
  return {.encoding = encoding,
          .style = has_new_style ? PropertyStyle::New : PropertyStyle::Old,
          .makes_guids = !client.guid_info.client_id.empty(),
          // The Java client fails on an event that it does not know.
          .answers_heartbeats = client.sdk_language != SdkLanguage::Java};
}

}  // namespace

Result<std::unique_ptr<Session>> negotiate(Gate& gate, Link& link, Commons& commons,
                                           const Event& event) {
  const auto negotiation =
      event.type == EventType::Control ? parse_negotiation(event) : std::nullopt;
  const auto* client = negotiation ? std::get_if<ClientIdentity>(&*negotiation) : nullptr;
  if (client == nullptr) return Failure{"the first event must be a client's identity"};
  auto handle = admit(gate, link, commons.settings(), *client);
  BrokerResponse response{.broker_identity = {.client_type = ClientType::Broker,
                                              .process_name = "koine",
                                              .features = std::string(all_features)},
                          .heartbeat_interval_ms = heartbeat_interval.count(),
                          .max_missed_heartbeats = missed_heartbeats_max};
  if (!handle) response.result = {Category::Refused, -1, handle.error().message};
  write_negotiation(link.out(), event.encoding, response);
  KOINE_TRY(handle);
  (*handle)->set_client_name(client->process_name);
  const Dialect dialect = dialect_of(*client, event.encoding);
  link.establish(dialect.answers_heartbeats
                     ? Link::KeepAlive{heartbeat_interval, heartbeat_request,
                                       heartbeat_interval * (missed_heartbeats_max + 1)}
                     : Link::KeepAlive{});
  return std::make_unique<Session>(link, commons, std::move(*handle), dialect);
}

}  // namespace koine::bmq
