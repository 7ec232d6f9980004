#include "doors/amqp09/refusal.h"

#include "base/text.h"
#include "core/types.h"
#include "wire/amqp09/field_table.h"

namespace koine::amqp09 {

std::string Subject::the_queue() const {
  return fmt::format("queue '{}' in vhost '{}'", queue, host.host_name());
}

std::string Subject::the_exchange() const {
  return fmt::format("exchange '{}' in vhost '{}'", exchange, host.host_name());
}

Refusal to_refusal(Error error, const Subject& subject) {
  using enum ReplyCode;
  switch (error) {
    case Error::QueueNotFound: return channel_error(NotFound, "no {}", subject.the_queue());
    case Error::QueueLocked:
      return channel_error(ResourceLocked,
                           "cannot obtain exclusive access to locked {}. It could be originally "
                           "declared on another connection or the exclusive property value does "
                           "not match that of the original declaration.",
                           subject.the_queue());
    case Error::QueueInUse:
      return channel_error(PreconditionFailed, "{} in use", subject.the_queue());
    case Error::QueueNotEmpty:
      return channel_error(PreconditionFailed, "{} not empty", subject.the_queue());
    case Error::GroupNotFound:
      return channel_error(
          PreconditionFailed,
          "{} has no such group; a topic or a stream has no shared messages to take",
          subject.the_queue());
    case Error::ConsumerConflict:
      return channel_error(AccessRefused, "{} in exclusive use", subject.the_queue());
    case Error::FilterBreaksOrder:
      return channel_error(PreconditionFailed, "{} is FIFO, and takes no filter or no-local",
                           subject.the_queue());
    case Error::ExchangeNotFound: return channel_error(NotFound, "no {}", subject.the_exchange());
    case Error::ExchangeInUse:
      return channel_error(PreconditionFailed, "{} in use", subject.the_exchange());
    case Error::ExchangeInternal:
      return channel_error(AccessRefused, "cannot publish to internal {}", subject.the_exchange());
    case Error::NameTaken: return channel_error(PreconditionFailed, "the name is taken");
    case Error::InvalidName:
      return channel_error(PreconditionFailed, "a name must have 1 to {} bytes", name_size_max);
    case Error::InvalidBinding:
      return channel_error(PreconditionFailed, "invalid binding key or arguments for {}",
                           subject.the_exchange());
    case Error::LimitReached:
      return channel_error(PreconditionFailed, "a limit of vhost '{}' is reached",
                           subject.host.host_name());
    case Error::InvalidMessage:
      return channel_error(PreconditionFailed, "the queue's schema refuses the message");
    case Error::StaleLease: return channel_error(PreconditionFailed, "unknown delivery tag");
    case Error::AccessDenied: return channel_error(AccessRefused, "{}", subject.host.last_denial());
    case Error::Busy: return {Refusal::Scope::Wait};
    case Error::DiskFull: return {Refusal::Scope::Block, {}, "low on disk"};
  }
  KOINE_UNREACHABLE();
}

std::string reply_text(const Refusal& refusal) {
  std::string text = fmt::format("{} - {}", name_of(refusal.code), refusal.text);
  if (text.size() <= short_string_size_max) return text;
  return std::string(shortened(text, short_string_size_max - 3)) + "...";
}

}  // namespace koine::amqp09
