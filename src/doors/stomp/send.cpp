#include "access/unique.h"
#include "doors/stomp/destinations.h"
#include "doors/stomp/queue_headers.h"
#include "doors/stomp/session.h"
#include "doors/stomp/unsupported.h"
#include "wire/stomp/stored_head.h"

namespace koine::stomp {
namespace {

/// Checks repeats too, as some receivers take the last.
Handled check_user_id(const Session& session, const Frame& frame) {
  const std::string& user = session.handle->user();
  for (const auto& [name, value] : frame.headers) {
    if (trimmed(name) == "user-id" && value != user) {
      return bad_header("user-id", value, "the logged-in user, " + in_quotes(user));
    }
  }
  return {};
}

/// The connection's own queue for `/temp-queue/name`, which comes with a subscription of that id.
/// Gives the destination by which others reach it.
Result<std::string_view, Refusal> provide_temp_queue(Session& session, std::string_view name) {
  if (session.feeds.with_id(name) == nullptr) {
    FeedSpec spec{.id = std::string(name), .queue = unique_name("amq.gen-"), .owns_queue = true};
    spec.destination = std::string(reply_queue_prefix) + spec.queue;
    KOINE_TRY(session.feeds.check_open(spec));
    const QueueSpec queue{.durable = false, .exclusive = true, .auto_delete = true};
    KOINE_TRY(to_handled(session.handle->create_queue(spec.queue, queue), name));
    KOINE_TRY(session.feeds.open(spec));
  }
  return std::string_view(session.feeds.with_id(name)->spec().destination);
}

Handled store_head(Session& session, const Frame& frame) {
  std::string_view reply_to;
  if (const auto asked = frame.find("reply-to"); asked && asked->starts_with(temp_queue_prefix)) {
    const auto destination = provide_temp_queue(session, *asked);
    KOINE_TRY(destination);
    reply_to = *destination;
  }
  session.stored_head.clear();
  write_stored_head(session.stored_head, frame, reply_to);
  return {};
}

/// Like a publisher without confirms, a client that asked for no receipt is told of no full queue.
Handled to_outcome(const Answer<PublishReceipt>& receipt, const Frame& frame,
                   std::string_view destination) {
  KOINE_TRY(to_handled(receipt, destination));
  if (!receipt->refused || !frame.find("receipt")) return {};
  if (!receipt->violation.empty())
    return Refusal{in_quotes(destination) +
                   " refuses the message: " + std::string(receipt->violation)};
  return Refusal{"a full queue refused the message for " + in_quotes(destination)};
}

Answer<void> add_to(OpenTransaction& transaction, const RawMessage& message,
                    const PublishOptions& options, const Schedule& schedule) {
  const std::size_t index = transaction.work.publish_count();
  KOINE_TRY(transaction.work.publish(message, options));
  if (schedule.names_a_moment()) transaction.schedules.emplace(index, schedule);
  return {};
}

}  // namespace

Handled send(Session& session, const Frame& frame) {
  KOINE_TRY(refuse_unsupported(frame));
  KOINE_TRY(check_user_id(session, frame));
  const auto target = read_target(frame, "destination-type", session.address);
  KOINE_TRY(target);
  const auto transaction = transaction_of(session, frame);
  KOINE_TRY(transaction);
  const auto schedule = read_schedule(frame);
  KOINE_TRY(schedule);
  KOINE_TRY(store_head(session, frame));

  HostHandle& handle = *session.handle;
  const Address& address = session.address;
  const RawMessage message{Format::Stomp, address.exchange, address.name,
                           session.stored_head.view(), frame.body};
  // A requester that has gone is no fault of the client that replies.
  const bool needs_queue =
      address.form != Address::Form::Exchange && address.form != Address::Form::ReplyQueue;
  const PublishOptions options = schedule->options_at(handle.wall_time());
  const bool is_routed_now = *transaction == nullptr && options.delay == Millis(0);
  if (needs_queue && is_routed_now && !target->kind && !has_queue_arguments(frame)) {
    // The queue is nearly always there, and publishing finds it without a search.
    const Answer<PublishReceipt> receipt = handle.publish(message, options);
    if (!receipt || receipt->routed) return to_outcome(receipt, frame, target->destination);
  }
  if (needs_queue) KOINE_TRY(provide_queue(handle, frame, *target, address));
  if (*transaction != nullptr) {
    return to_handled(add_to(**transaction, message, options, *schedule), target->destination);
  }
  return to_outcome(handle.publish(message, options), frame, target->destination);
}

}  // namespace koine::stomp
