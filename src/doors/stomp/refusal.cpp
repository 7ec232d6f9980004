#include "doors/stomp/refusal.h"

#include <fmt/core.h>

namespace koine::stomp {

Refusal to_refusal(Error error, std::string_view subject) {
  const auto because = [subject](std::string_view reason) {
    return Refusal{fmt::format("{} {}", in_quotes(subject), reason)};
  };
  switch (error) {
    case Error::QueueNotFound: return because("names a queue that does not exist");
    case Error::QueueLocked: return because("is exclusive to another connection");
    case Error::QueueInUse: return because("has consumers");
    case Error::QueueNotEmpty: return because("is not empty");
    case Error::GroupNotFound: return because("has no such subscription");
    case Error::ConsumerConflict: return because("has an exclusive consumer");
    case Error::FilterBreaksOrder: return because("is a FIFO queue, and takes no filter");
    case Error::ExchangeNotFound: return because("names an exchange that does not exist");
    case Error::ExchangeInUse: return because("has bindings");
    case Error::ExchangeInternal: return because("names an internal exchange");
    case Error::NameTaken: return because("exists already");
    case Error::InvalidName: return because("needs a name that is empty or over 255 bytes");
    case Error::InvalidBinding: return because("makes no sense to its exchange");
    case Error::LimitReached: return because("would exceed a limit of the broker");
    case Error::InvalidMessage: return because("has a schema that refuses the message");
    case Error::StaleLease: return because("is no longer held by this connection");
    case Error::AccessDenied: return because("needs a right that this user lacks: access refused");
    case Error::Busy:
    case Error::DiskFull: return {.is_stall = true};
  }
  KOINE_UNREACHABLE();
}

Refusal to_refusal(Flaw flaw, std::size_t body_size_max) {
  switch (flaw) {
    case Flaw::UnknownCommand: return {"unknown command"};
    case Flaw::HeadTooLarge: return {fmt::format("headers exceed {} bytes", head_size_max)};
    case Flaw::TooManyHeaders: return {fmt::format("more than {} headers", header_count_max)};
    case Flaw::NulInHead: return {"NUL before the empty line that ends the headers"};
    case Flaw::BadHeaderLine: return {"a header line lacks a name or a colon"};
    case Flaw::BadEscape: return {"a header has an escape that this version does not define"};
    case Flaw::BadContentLength: return {"content-length is not a number of bytes"};
    case Flaw::BodyTooLarge:
      return {fmt::format("body too large; a SEND may carry {} bytes", body_size_max)};
    case Flaw::MissingNul: return {"no NUL after content-length bytes of body"};
  }
  KOINE_UNREACHABLE();
}

Refusal missing_header(std::string_view name) { return {fmt::format("missing header '{}'", name)}; }

Refusal bad_header(std::string_view name, std::string_view value, std::string_view expected) {
  return {fmt::format("header '{}' is {} but must be {}", name, in_quotes(value), expected)};
}

}  // namespace koine::stomp
