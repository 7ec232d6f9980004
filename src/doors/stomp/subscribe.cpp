#include "access/unique.h"
#include "doors/stomp/consumer_headers.h"
#include "doors/stomp/destinations.h"
#include "doors/stomp/durability.h"
#include "doors/stomp/unsupported.h"

namespace koine::stomp {
namespace {

/// Asked first, so that a refused subscription leaves behind no queue of the wrong type.
Handled check_stream_offset(HostHandle& handle, const Frame& frame, std::string_view name) {
  if (!frame.find("x-stream-offset")) return {};
  const Answer<QueueInfo> queue = handle.peek_queue(name);
  if (queue ? queue->spec->kind == QueueKind::Log : frame.find("x-queue-type") == "stream")
    return {};
  return Refusal{"header 'x-stream-offset' needs a stream, and " + in_quotes(name) + " is not one"};
}

Handled subscribe_to_exchange(Session& session, const Frame& frame, const Durability& durability,
                              FeedSpec& spec) {
  HostHandle& handle = *session.handle;
  const Address& address = session.address;
  KOINE_TRY(to_handled(handle.find_exchange(address.exchange), spec.destination));
  const auto lasting_name = lasting_queue_name(frame, durability, spec.destination);
  KOINE_TRY(lasting_name);
  auto queue = read_queue_spec(
      frame, {.durable = durability.is_asked(), .auto_delete = durability.name.empty()});
  KOINE_TRY(queue);
  // No client could find it again, so it must not outlive the subscription.
  if (lasting_name->empty()) *queue = {.durable = false, .exclusive = true, .auto_delete = true};

  spec.queue = lasting_name->empty() ? unique_name(subscription_prefix) : *lasting_name;
  spec.owns_queue = true;
  KOINE_TRY(check_stream_offset(handle, frame, spec.queue));
  const bool is_new = !handle.find_queue(spec.queue);
  KOINE_TRY(ensure_queue(handle, frame, spec.queue, *queue));
  Handled outcome = to_handled(
      handle.bind({.exchange = address.exchange, .destination = spec.queue, .key = address.name}),
      spec.destination);
  if (outcome) outcome = session.feeds.open(spec);
  if (!outcome && is_new) std::ignore = handle.delete_queue(spec.queue);
  return outcome;
}

Handled subscribe_to_multicast(Session& session, const Durability& durability, FeedSpec& spec) {
  const bool is_durable = !durability.name.empty();
  if (durability.is_flagged && !is_durable) {
    return Refusal{"a durable MULTICAST subscription needs a durable-subscription-name"};
  }
  if (is_durable) {
    HostHandle& handle = *session.handle;
    const std::string& group = spec.consumer.take.group = durability.name;
    KOINE_TRY(to_handled(handle.ensure_group(spec.queue, group, {}), spec.destination));
    // So that it keeps only what it will want while its client is away.
    const Answer<void> filtered = handle.filter_group(spec.queue, group, spec.consumer.filter);
    if (!filtered && filtered.error() == Error::ConsumerConflict) {
      return Refusal{"subscription " + in_quotes(group) + " is in use with another selector"};
    }
    KOINE_TRY(to_handled(filtered, spec.destination));
  }
  return session.feeds.open(spec);
}

}  // namespace

Handled subscribe(Session& session, const Frame& frame) {
  KOINE_TRY(refuse_unsupported(frame));
  auto target = read_target(frame, "subscription-type", session.address);
  KOINE_TRY(target);
  const auto durability = read_durability(session, frame);
  KOINE_TRY(durability);
  FeedSpec spec{.id = std::optional<std::string>(frame.find("id")),
                .destination = std::string(target->destination)};
  if (!spec.id && session.outlet.version() != Version::V10) return missing_header("id");
  KOINE_TRY(read_consumer_headers(frame, spec));
  KOINE_TRY(session.feeds.check_open(spec));

  const Address& address = session.address;
  if (address.form == Address::Form::Exchange) {
    return subscribe_to_exchange(session, frame, *durability, spec);
  }
  if (address.form != Address::Form::Bare && !target->kind) target->kind = QueueKind::Work;
  KOINE_TRY(check_stream_offset(*session.handle, frame, address.name));
  const auto kind = provide_queue(*session.handle, frame, *target, address,
                                  durability->name.empty() ? QueueKind::Work : QueueKind::Topic);
  KOINE_TRY(kind);
  spec.queue = address.name;
  if (!spec.consumer.take.group.empty()) return session.feeds.open(spec);
  if (*kind == QueueKind::Topic) return subscribe_to_multicast(session, *durability, spec);
  return session.feeds.open(spec);
}

}  // namespace koine::stomp
