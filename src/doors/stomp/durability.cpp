#include "doors/stomp/durability.h"

#include <fmt/core.h>

#include "doors/stomp/destinations.h"

namespace koine::stomp {

Result<Durability, Refusal> read_durability(const Session& session, const Frame& frame) {
  Durability durability;
  // `persistent` is RabbitMQ's older name for it.
  KOINE_TRY(read_flag(frame, "persistent", durability.is_flagged));
  KOINE_TRY(read_flag(frame, "durable", durability.is_flagged));
  for (const std::string_view header :
       {"durable-subscription-name", "durable-subscriber-name", "activemq.subscriptionName"}) {
    const auto name = frame.find(header);
    if (!name) continue;
    if (session.client_id.empty()) {
      return Refusal{fmt::format("header '{}' needs a client-id in the CONNECT frame", header)};
    }
    durability.name = fmt::format("{}.{}", session.client_id, *name);
    break;
  }
  return durability;
}

Result<std::string, Refusal> lasting_queue_name(const Frame& frame, const Durability& durability,
                                                std::string_view destination) {
  if (const auto chosen = frame.find("x-queue-name")) return std::string(*chosen);
  if (!durability.name.empty() || !durability.is_flagged) return durability.name;
  const auto id = frame.find("id");
  if (!id) return Refusal{"a durable subscription needs an id or an x-queue-name"};
  return fmt::format("{}{}@{}", subscription_prefix, *id, destination);
}

}  // namespace koine::stomp
