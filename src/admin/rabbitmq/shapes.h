#pragma once

#include "access/arguments.h"
#include "admin/calls/broker.h"
#include "admin/calls/depth.h"
#include "admin/calls/json.h"
#include "admin/catalog/catalog.h"
#include "core/exchange.h"

// The JSON that more than one family of routes gives.
namespace koine::admin::rabbitmq {

/// The broker is a cluster of one node.
inline constexpr std::string_view node_name = "koine@localhost";

// As definitions have them.
[[nodiscard]] Json declaration_of(const std::string& host, const Queue& queue);
[[nodiscard]] Json declaration_of(const std::string& host, std::string_view exchange,
                                  const ExchangeSpec& spec);
[[nodiscard]] Json declaration_of(const std::string& host, const Binding& binding);
/// One with full rights has the tag `administrator`.
[[nodiscard]] Json declaration_of(const std::string& name, const User& user);
/// Of a user with full rights, every right. Null if the user may not enter.
[[nodiscard]] Json permissions_in(const std::string& host, const std::string& name,
                                  const User& user);

[[nodiscard]] Json totals_of(const Depth& depth);
[[nodiscard]] Json message_stats_of(const Tally& tally, const Rates& rates);
[[nodiscard]] Json consumer_shape(const std::string& host, const Consumer& consumer);
/// Its name, user and peer.
[[nodiscard]] Json party_shape(const Party& party);
[[nodiscard]] std::string connection_name(const Party& party);
/// As RabbitMQ would name the listener.
[[nodiscard]] std::string protocol_of(const OpenListener& listener);
[[nodiscard]] const char* source_name(bool is_configured);

}  // namespace koine::admin::rabbitmq
