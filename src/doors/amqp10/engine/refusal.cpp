#include "doors/amqp10/engine/refusal.h"

#include "base/text.h"
#include "base/utf8.h"

namespace koine::amqp10 {

std::string in_quotes(std::string_view text) {
  // A frame with a description must fit the smallest max-frame-size.
  constexpr std::size_t shown_size_max = 160;
  if (!is_utf8(text)) return "a name that is not UTF-8";
  return fmt::format("'{}'", shortened(printable(shortened(text, shown_size_max)), shown_size_max));
}

Refusal to_refusal(Error error, std::string_view subject) {
  using namespace condition;
  const auto because = [subject](std::string_view kind, std::string_view reason) {
    return refuse(kind, "{} {}", in_quotes(subject), reason);
  };
  switch (error) {
    case Error::QueueNotFound: return because(not_found, "names no queue");
    case Error::QueueLocked: return because(locked, "is exclusive to another connection");
    case Error::QueueInUse: return because(locked, "has consumers");
    case Error::QueueNotEmpty: return because(precondition_failed, "is not empty");
    case Error::GroupNotFound: return because(not_found, "has no such subscription");
    case Error::ConsumerConflict: return because(locked, "is in use by another consumer");
    case Error::FilterBreaksOrder:
      return because(not_allowed, "is a FIFO queue, whose consumers cannot choose messages");
    case Error::ExchangeNotFound: return because(not_found, "names no exchange");
    case Error::ExchangeInUse: return because(locked, "has bindings");
    case Error::ExchangeInternal: return because(unauthorized, "is an internal exchange");
    case Error::NameTaken: return because(precondition_failed, "exists already");
    case Error::InvalidName:
      return because(invalid_field, "needs a name or a key that is empty or over 255 bytes");
    case Error::InvalidBinding: return because(invalid_field, "makes no sense to its exchange");
    case Error::LimitReached: return because(limit_exceeded, "would exceed a limit of the broker");
    case Error::InvalidMessage:
      return because(invalid_field, "has a schema that refuses the message");
    case Error::StaleLease: return because(illegal_state, "is no longer held by this client");
    case Error::AccessDenied: return because(unauthorized, "needs a right that this user lacks");
    case Error::Busy: return Refusal::stall();
    case Error::DiskFull: return {limit_exceeded, "the broker's disk is full", true};
  }
  KOINE_UNREACHABLE();
}

}  // namespace koine::amqp10
