#include "doors/redis/refusal.h"

#include <fmt/core.h>

namespace koine::redis {
namespace {

constexpr const char* wrong_type_text =
    "WRONGTYPE Operation against a key holding the wrong kind of value";

const char* text_of(Error error) {
  switch (error) {
    case Error::QueueNotFound: return "ERR no such key";
    case Error::QueueLocked: return "ERR the queue is exclusive to another connection";
    case Error::GroupNotFound: return wrong_type_text;
    case Error::ConsumerConflict: return "ERR the queue has an exclusive consumer";
    case Error::NameTaken: return "ERR the key is a queue that other protocols use";
    case Error::InvalidName: return "ERR the key is too long";
    case Error::LimitReached: return "OOM command not allowed: a limit of the broker is reached";
    case Error::AccessDenied:
      return "NOPERM this user has no permissions to access one of the keys used as arguments";
    case Error::InvalidMessage: return "ERR the element does not fit the schema of its queue";
    case Error::Busy: return "TRYAGAIN the broker is waiting for its disk";
    case Error::DiskFull: return "OOM command not allowed when the disk is full.";
    case Error::QueueInUse:
    case Error::QueueNotEmpty:
    case Error::ExchangeNotFound:
    case Error::ExchangeInUse:
    case Error::ExchangeInternal:
    case Error::InvalidBinding:
    case Error::FilterBreaksOrder:
    case Error::StaleLease: return "ERR the broker refused the command";
  }
  KOINE_UNREACHABLE();
}

}  // namespace

Refusal::Refusal(Error its_cause) : text(text_of(its_cause)), cause(its_cause) {}

Refusal syntax_error() { return Refusal("ERR syntax error"); }
Refusal wrong_type() { return Refusal(wrong_type_text); }
Refusal not_an_integer() { return Refusal("ERR value is not an integer or out of range"); }
Refusal not_a_float() { return Refusal("ERR value is not a valid float"); }
Refusal out_of_memory() {
  return Refusal("OOM command not allowed when used memory > 'maxmemory'.");
}
Refusal reply_too_large() { return Refusal("ERR the reply is too large"); }
Refusal no_such_key() { return Refusal(Error::QueueNotFound); }

Refusal wrong_arity(std::string_view command) {
  return Refusal(fmt::format("ERR wrong number of arguments for '{}' command", command));
}

}  // namespace koine::redis
