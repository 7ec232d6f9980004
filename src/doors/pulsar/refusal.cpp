#include "doors/pulsar/refusal.h"

#include <fmt/core.h>

#include "base/text.h"

namespace koine::pulsar {

Refusal to_refusal(Error error, std::string_view queue) {
  const auto because = [queue](ServerError code, std::string_view reason) {
    return Refusal{code, fmt::format("Topic {} {}.", in_quotes(queue), reason)};
  };
  using enum ServerError;
  switch (error) {
    case Error::QueueNotFound: return because(TopicNotFound, "does not exist");
    case Error::GroupNotFound: return because(SubscriptionNotFound, "has no such subscription");
    case Error::InvalidName:
      return because(NotAllowed, "or its subscription needs a name of 1 to 255 bytes");
    case Error::LimitReached: return because(QuotaExceeded, "is full, or the broker is at a limit");
    case Error::AccessDenied: return because(Authorization, "needs a right that you lack");
    case Error::QueueLocked:
      return because(NotAllowed, "is a queue that is exclusive to another connection");
    case Error::ConsumerConflict: return because(ConsumerBusy, "has an exclusive consumer");
    case Error::QueueInUse: return because(ConsumerBusy, "has consumers");
    case Error::InvalidMessage: return because(NotAllowed, "has a schema that refuses the message");
    // This door asks for nothing that fails in these ways.
    case Error::QueueNotEmpty:
    case Error::NameTaken:
    case Error::FilterBreaksOrder:
    case Error::ExchangeNotFound:
    case Error::ExchangeInUse:
    case Error::ExchangeInternal:
    case Error::InvalidBinding:
    case Error::StaleLease: return because(NotAllowed, "cannot be used");
    case Error::Busy: return {.is_stall = true};
    // Clients try again by themselves. A stall would stop the consumers that share the connection.
    case Error::DiskFull: return {NotReady, "The broker's disk is full."};
  }
  KOINE_UNREACHABLE();
}

Refusal not_allowed(std::string_view reason) {
  return {ServerError::NotAllowed, std::string(reason)};
}

Refusal no_transactions() { return not_allowed("Koine does not support Pulsar transactions."); }

}  // namespace koine::pulsar
