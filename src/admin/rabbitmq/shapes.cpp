#include "admin/rabbitmq/shapes.h"

#include <cmath>

#include "admin/catalog/documents.h"
#include "core/finding.h"

namespace koine::admin::rabbitmq {

Json declaration_of(const std::string& host, const Queue& queue) {
  Json arguments = json_of(queue.spec.arguments);
  arguments["x-queue-type"] = type_name_of(type_of(queue.spec));
  return {{"name", queue.name},
          {"vhost", host},
          {"durable", queue.spec.durable},
          {"auto_delete", queue.spec.auto_delete},
          {"arguments", std::move(arguments)}};
}

Json declaration_of(const std::string& host, std::string_view exchange, const ExchangeSpec& spec) {
  return {{"name", exchange},
          {"vhost", host},
          {"type", type_name_of(spec)},
          {"durable", spec.durable},
          {"auto_delete", spec.auto_delete},
          {"internal", spec.internal},
          {"arguments", json_of(spec.arguments)}};
}

Json declaration_of(const std::string& host, const Binding& binding) {
  const Destination& destination = *binding.destination;
  return {{"source", binding.source->name},
          {"vhost", host},
          {"destination", destination.name},
          {"destination_type", destination.kind == Destination::Kind::Queue ? "queue" : "exchange"},
          {"routing_key", binding.key},
          {"arguments", json_of(binding.arguments)}};
}

Json declaration_of(const std::string& name, const User& user) {
  Json declaration = document_of(name, user);
  const std::string_view tag = tag_of(Role::Administrator);
  if (user.has_full_rights && std::ranges::count(user.tags, tag) == 0)
    declaration["tags"].push_back(tag);
  return declaration;
}

Json permissions_in(const std::string& host, const std::string& name, const User& user) {
  if (!user.may_enter(host)) return nullptr;
  const GrantKey key{host, name};
  if (!user.has_full_rights) return document_of(key, user.permissions.at(host));
  Json all = document_of(key, Permissions());
  for (const Right right : all_rights) all[name_of(right)] = ".*";
  return all;
}

Json totals_of(const Depth& depth) {
  return {{"messages", depth.total()},
          {"messages_ready", depth.ready},
          {"messages_unacknowledged", depth.total() - depth.ready}};
}

Json message_stats_of(const Tally& tally, const Rates& rates) {
  Json stats{{"redeliver", tally.redelivered}};
  const auto add = [&stats](const std::string& name, std::uint64_t count, double rate) {
    stats[name] = count;
    stats[name + "_details"]["rate"] = std::round(rate * 10) / 10;
  };
  add("publish", tally.published, rates.published);
  add("deliver_get", tally.delivered, rates.delivered);
  add("ack", tally.settled, rates.settled);
  return stats;
}

Json consumer_shape(const std::string& host, const Consumer& consumer) {
  const ConsumerSpec& spec = consumer.spec;
  const Queue& queue = *consumer.group->queue;
  const bool is_active = state_of(consumer) != ConsumerState::Standby;
  const char* active_status = queue.spec.single_active ? "single_active" : "up";
  Json details = Json::object();
  if (consumer.party != nullptr) {
    details = party_shape(*consumer.party);
    details["connection_name"] = details["name"];
  }
  return {{"consumer_tag", spec.name},
          {"queue", {{"name", queue.name}, {"vhost", host}}},
          {"group", consumer.group->name},
          {"channel_details", std::move(details)},
          {"ack_required", !spec.take.settle_on_delivery},
          {"exclusive", spec.exclusive},
          {"prefetch_count", spec.credit.messages == Credit::unlimited ? 0 : spec.credit.messages},
          {"active", is_active},
          {"activity_status", is_active ? active_status : "waiting"},
          {"arguments", spec.priority != 0 ? Json{{"x-priority", spec.priority}} : Json::object()}};
}

Json party_shape(const Party& party) {
  const Endpoint peer = parse_endpoint(party.address).value_or(Endpoint{party.address});
  return {{"name", connection_name(party)},
          {"node", node_name},
          {"user", party.user},
          {"peer_host", peer.host},
          {"peer_port", peer.port}};
}

std::string connection_name(const Party& party) {
  return fmt::format("{} -> {}", party.address, party.door);
}

std::string protocol_of(const OpenListener& listener) {
  if (listener.name == "amqps") return "amqp/ssl";
  return listener.name == "stomps" ? "stomp/ssl" : listener.name;
}

const char* source_name(bool is_configured) { return is_configured ? "configuration" : "api"; }

}  // namespace koine::admin::rabbitmq
