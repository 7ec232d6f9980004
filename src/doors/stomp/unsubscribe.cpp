#include "doors/stomp/destinations.h"
#include "doors/stomp/durability.h"

namespace koine::stomp {
namespace {

/// Ends a durable subscription that this connection is not reading.
Handled delete_dormant(Session& session, const Frame& frame, const Durability& durability) {
  const auto target = read_target(frame, "subscription-type", session.address);
  KOINE_TRY(target);
  if (session.address.form != Address::Form::Exchange) {
    return to_handled(session.handle->delete_group(session.address.name, durability.name),
                      target->destination);
  }
  const auto queue = lasting_queue_name(frame, durability, target->destination);
  KOINE_TRY(queue);
  return to_handled(session.handle->delete_queue(*queue), *queue);
}

Handled close_feed(Session& session, Feed& feed, bool for_good) {
  const FeedSpec spec = feed.spec();
  session.feeds.close(feed);
  if (!for_good) return {};
  Answer<void> deleted;
  if (spec.owns_queue) {
    if (const auto count = session.handle->delete_queue(spec.queue); !count)
      deleted = count.error();
  } else if (!spec.consumer.take.group.empty()) {
    deleted = session.handle->delete_group(spec.queue, spec.consumer.take.group);
  }
  // Either may have gone with its last consumer, which is no failure.
  if (deleted || deleted.error() != Error::AccessDenied) return {};
  return to_handled(deleted, spec.destination);
}

}  // namespace

Handled unsubscribe(Session& session, const Frame& frame) {
  const auto durability = read_durability(session, frame);
  KOINE_TRY(durability);
  const auto id = frame.find("id");
  const auto destination = frame.find("destination");
  Feed* feed = nullptr;
  if (id) {
    feed = session.feeds.with_id(*id);
  } else if (destination && session.outlet.version() == Version::V10) {
    feed = session.feeds.with_destination(*destination);
  } else if (!durability->is_asked()) {
    return missing_header("id");
  }
  if (feed != nullptr) return close_feed(session, *feed, durability->is_asked());
  if (durability->is_asked()) return delete_dormant(session, frame, *durability);
  return Refusal{"there is no subscription " + in_quotes(id ? *id : *destination)};
}

}  // namespace koine::stomp
