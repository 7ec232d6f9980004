#pragma once

#include "doors/stomp/session.h"

namespace koine::stomp {

/// What the queues and groups that the door names for subscriptions start with.
inline constexpr std::string_view subscription_prefix = "stomp-subscription-";

/// How a SUBSCRIBE or UNSUBSCRIBE says that a subscription outlives its connection.
struct Durability {
  /// RabbitMQ's way: `durable:true`.
  bool is_flagged = false;
  /// Artemis's way: `<client-id>.<durable-subscription-name>`. Empty if it is not used.
  std::string name;

  [[nodiscard]] bool is_asked() const { return is_flagged || !name.empty(); }
};

Result<Durability, Refusal> read_durability(const Session& session, const Frame& frame);

/// The name by which a client finds again the queue of its subscription to an exchange. Empty if
/// the frame gives it none.
Result<std::string, Refusal> lasting_queue_name(const Frame& frame, const Durability& durability,
                                                std::string_view destination);

}  // namespace koine::stomp
