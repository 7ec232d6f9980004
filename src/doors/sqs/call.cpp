#include "doors/sqs/call.h"

#include <fmt/core.h>

#include <algorithm>

#include "wire/sqs/address.h"

namespace koine::sqs {
namespace {

OrFault<Target> as_target(const Call& call, std::string name, const Answer<QueueInfo>& info) {
  if (!info) return to_fault(info.error(), call.handle);
  return Target{std::move(name), *info};
}

}  // namespace

std::string Call::url_of(std::string_view queue) const {
  return queue_url(fmt::format("{}://{}", is_https ? "https" : "http", host), queue);
}

OrFault<std::string> queue_named_by(const Call& call) {
  const std::string_view url = call.input.text_of("QueueUrl");
  if (url.empty() && call.path.size() <= 1) return missing_parameter("QueueUrl");
  return queue_in_url(url.empty() ? call.path : url);
}

OrFault<Target> target_of(const Call& call) {
  const OrFault<std::string> name = queue_named_by(call);
  KOINE_TRY(name);
  KOINE_TRY(handled(call, call.handle.check_any_right(*name)));
  return as_target(call, *name, call.handle.peek_queue(*name));
}

OrFault<Target> destination_of(const Call& call) {
  const OrFault<std::string> name = queue_named_by(call);
  KOINE_TRY(name);
  return as_target(call, *name, call.handle.peek_destination(*name));
}

OrFault<Target> target_to_change(const Call& call) {
  const OrFault<std::string> name = queue_named_by(call);
  KOINE_TRY(name);
  KOINE_TRY(handled(call, call.handle.admit_queue_change(*name)));
  return inspect_queue(call, *name);
}

OrFault<Target> inspect_target(const Call& call) {
  const OrFault<std::string> name = queue_named_by(call);
  KOINE_TRY(name);
  return inspect_queue(call, *name);
}

OrFault<Target> inspect_queue(const Call& call, std::string name) {
  KOINE_TRY(handled(call, call.handle.check_any_right(name)));
  const Answer<QueueInfo> info = call.handle.find_queue(name);
  return as_target(call, std::move(name), info);
}

Handled check_token(std::string_view name, std::string_view token) {
  constexpr std::size_t token_size_max = 128;
  const auto is_visible = [](char character) { return character > ' ' && character <= '~'; };
  if (token.size() <= token_size_max && std::ranges::all_of(token, is_visible)) return {};
  return invalid_parameter(name, token, "It may have 128 letters, digits and punctuation marks.");
}

Fault to_fault(Error error, const HostHandle& handle) {
  using enum FaultKind;
  switch (error) {
    case Error::QueueNotFound: return {QueueDoesNotExist, "The specified queue does not exist."};
    case Error::QueueLocked:
    case Error::ConsumerConflict:
      return {AccessDenied, "The queue is exclusive to another connection."};
    case Error::AccessDenied: return {AccessDenied, handle.last_denial()};
    case Error::GroupNotFound:
      return {UnsupportedOperation, "This is a topic or a stream, which SQS can only send to."};
    case Error::QueueInUse: return {UnsupportedOperation, "The queue is in use."};
    case Error::NameTaken: return {QueueNameExists, "The name is taken."};
    case Error::InvalidName: return {InvalidParameterValue, "The name is empty or too long."};
    case Error::LimitReached: return {OverLimit, "The request would exceed a limit of the broker."};
    case Error::InvalidMessage:
      return {InvalidMessageContents, "The message does not fit the queue's schema."};
    case Error::StaleLease: return {MessageNotInflight, "The message is not in flight."};
    case Error::Busy: return {RequestThrottled, "The broker is waiting for its disk."};
    case Error::DiskFull: return {ServiceUnavailable, "The broker's disk is full."};
    // No action leads to these.
    case Error::QueueNotEmpty:
    case Error::FilterBreaksOrder:
    case Error::ExchangeNotFound:
    case Error::ExchangeInUse:
    case Error::ExchangeInternal:
    case Error::InvalidBinding: return {UnsupportedOperation, "The queue does not allow this."};
  }
  KOINE_UNREACHABLE();
}

}  // namespace koine::sqs
