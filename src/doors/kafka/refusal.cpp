#include "doors/kafka/refusal.h"

#include <fmt/core.h>

#include "base/text.h"

namespace koine::kafka {

Refusal to_refusal(Error error, std::string_view topic) {
  const auto because = [topic](ErrorCode code, std::string_view reason) {
    return Refusal{code, fmt::format("Topic {} {}.", in_quotes(topic), reason)};
  };
  using enum ErrorCode;
  switch (error) {
    case Error::QueueNotFound: return because(UnknownTopicOrPartition, "does not exist");
    case Error::NameTaken: return because(TopicAlreadyExists, "already exists");
    case Error::InvalidName: return because(InvalidTopic, "has an illegal name");
    case Error::GroupNotFound: return because(GroupIdNotFound, "has no such group");
    case Error::LimitReached:
      return because(PolicyViolation, "is full, or the broker is at a limit");
    case Error::AccessDenied:
      return because(TopicAuthorizationFailed, "needs a right that you lack");
    case Error::QueueLocked:
      return because(TopicAuthorizationFailed,
                     "is a queue that is exclusive to another connection");
    case Error::ConsumerConflict:
      return because(InvalidGroupId, "has a non-durable subscription of that name");
    case Error::InvalidMessage:
      return because(InvalidRecord, "has a schema that refuses the record");
    // This door asks for nothing that fails in these ways.
    case Error::QueueInUse:
    case Error::QueueNotEmpty:
    case Error::FilterBreaksOrder:
    case Error::ExchangeNotFound:
    case Error::ExchangeInUse:
    case Error::ExchangeInternal:
    case Error::InvalidBinding:
    case Error::StaleLease: return because(UnknownServerError, "cannot be used");
    case Error::Busy:
    case Error::DiskFull: return {.is_stall = true};
  }
  KOINE_UNREACHABLE();
}

Refusal no_transactions() {
  // The one error that every client gives up on at once.
  return {ErrorCode::TransactionalIdAuthorizationFailed,
          "Koine does not support Kafka transactions: leave transactional.id unset."};
}

}  // namespace koine::kafka
