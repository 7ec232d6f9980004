#include "doors/bmq/refusal.h"

#include <fmt/core.h>

namespace koine::bmq {

Refusal to_refusal(Error error, std::string_view queue) {
  const auto because = [queue](Category category, std::string_view reason) {
    return Refusal{category, fmt::format("queue {} {}", in_quotes(queue), reason)};
  };
  using enum Category;
  switch (error) {
    case Error::QueueNotFound: return because(Unknown, "does not exist");
    case Error::QueueLocked: return because(Refused, "is exclusive to another connection");
    case Error::GroupNotFound: return because(Unknown, "has no such app");
    case Error::ConsumerConflict: return because(Refused, "has an exclusive consumer");
    case Error::FilterBreaksOrder: return because(Refused, "is a FIFO queue, and takes no filter");
    case Error::InvalidName: return because(InvalidArgument, "has a name of over 255 bytes");
    case Error::LimitReached: return because(Refused, "would exceed a limit of the broker");
    case Error::AccessDenied: return because(Refused, "needs a right that the door's user lacks");
    case Error::InvalidMessage: return because(Refused, "has a schema that refuses the message");
    // This door asks for nothing that fails in these ways.
    case Error::QueueInUse:
    case Error::QueueNotEmpty:
    case Error::ExchangeNotFound:
    case Error::ExchangeInUse:
    case Error::ExchangeInternal:
    case Error::NameTaken:
    case Error::InvalidBinding:
    case Error::StaleLease: return because(Unknown, "cannot be used");
    case Error::Busy:
    case Error::DiskFull: return {.is_stall = true};
  }
  KOINE_UNREACHABLE();
}

}  // namespace koine::bmq
