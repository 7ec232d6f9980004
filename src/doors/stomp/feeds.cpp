#include "doors/stomp/feeds.h"

namespace koine::stomp {

Feed::Feed(Feeds& owner, std::uint64_t serial, FeedSpec spec)
    : owner_(owner),
      serial_(serial),
      spec_(std::move(spec)),
      recipient_{spec_.id, spec_.destination, spec_.ack_mode != AckMode::Auto},
      ledger_(owner.handle_) {}

bool Feed::deliver(const Delivery& delivery) {
  ++delivered_count_;
  if (recipient_.acknowledges) ledger_.add(delivered_count_, delivery.lease);
  owner_.outlet_.send_message(recipient_, {serial_, delivered_count_}, delivery);
  return true;
}

void Feed::on_cancelled() {
  is_cancelled_ = true;
  owner_.link_.wake();
}

Handled Feeds::check_open(const FeedSpec& spec) const {
  if (spec.id ? by_id_.contains(*spec.id) : unnamed_by_destination_.contains(spec.destination)) {
    return Refusal{"there is already a subscription " +
                   in_quotes(spec.id.value_or(spec.destination))};
  }
  if (by_serial_.size() >= count_max) {
    return Refusal{"a connection may have " + std::to_string(count_max) + " subscriptions"};
  }
  return {};
}

Handled Feeds::open(const FeedSpec& spec) {
  auto feed = std::make_unique<Feed>(*this, last_serial_ + 1, spec);
  ConsumerSpec consumer = spec.consumer;
  consumer.name = shortened(spec.id.value_or(""), name_size_max);
  consumer.take.settle_on_delivery = spec.ack_mode == AckMode::Auto;
  auto subscription = handle_.subscribe(spec.queue, consumer, *feed);
  KOINE_TRY(to_handled(subscription, spec.destination));
  feed->subscription_ = std::move(*subscription);
  (spec.id ? by_id_[*spec.id] : unnamed_by_destination_[spec.destination]) = feed.get();
  by_serial_[++last_serial_] = std::move(feed);
  return {};
}

void Feeds::close(Feed& feed) {
  if (feed.spec_.id) {
    by_id_.erase(*feed.spec_.id);
  } else {
    unnamed_by_destination_.erase(feed.spec_.destination);
  }
  by_serial_.erase(by_serial_.find(feed.serial_));
}

Feed* Feeds::with_serial(std::uint64_t serial) const {
  const auto found = by_serial_.find(serial);
  return found != by_serial_.end() ? found->second.get() : nullptr;
}

Feed* Feeds::with_id(std::string_view id) const {
  const auto found = by_id_.find(id);
  return found != by_id_.end() ? found->second : nullptr;
}

Feed* Feeds::with_destination(std::string_view destination) const {
  const auto unnamed = unnamed_by_destination_.find(destination);
  if (unnamed != unnamed_by_destination_.end()) return unnamed->second;
  for (const auto& [serial, feed] : by_serial_) {
    if (feed->spec_.destination == destination) return feed.get();
  }
  return nullptr;
}

const Feed* Feeds::cancelled() const {
  for (const auto& [serial, feed] : by_serial_) {
    if (feed->is_cancelled_) return feed.get();
  }
  return nullptr;
}

}  // namespace koine::stomp
