#include "sdk/amqp/inbox.h"

#include <algorithm>

#include "sdk/amqp/properties.h"
#include "sdk/transport/ambient.h"

namespace koine::sdk::amqp {
namespace {

constexpr std::size_t ready_size_max = 2 * parcel_size_max;
/// Giving back marks a message as redelivered, so it is done only for one that others wait for.
constexpr Millis surplus_wait_max{2000};

std::uint64_t tag_of(const Delivery& delivery) {
  return std::any_cast<std::uint64_t>(delivery.receipt);
}

}  // namespace

void Inbox::begin(const amqp_basic_deliver_t& deliver) {
  arrival_ = Arrival{deliver.delivery_tag, deliver.redelivered != 0};
  const bool is_current = view_of(deliver.consumer_tag) == consumer_tag_;
  if (unsettled_.emplace(deliver.delivery_tag, is_current ? subscription_ : 0).second && is_current)
    ++current_count_;
}

Outcome<void> Inbox::add_properties(ByteView encoded, std::uint64_t body_size) {
  if (!arrival_ || arrival_->delivery) return lost("the broker sent properties out of turn");
  if (body_size > parcel_size_max) {
    return refused("a message has {} bytes, and may have no more than {} MiB", body_size,
                   parcel_size_max / mebibyte);
  }
  arrival_->delivery = read_properties(encoded, arrival_->is_redelivered);
  arrival_->delivery->parcel.body.reserve(body_size);
  arrival_->missing_size = body_size;
  finish_if_whole();
  return {};
}

Outcome<void> Inbox::add_body(ByteView fragment) {
  if (!arrival_ || !arrival_->delivery || fragment.size() > arrival_->missing_size)
    return lost("the broker sent a body out of turn");
  arrival_->delivery->parcel.body += fragment;
  arrival_->missing_size -= fragment.size();
  finish_if_whole();
  return {};
}

void Inbox::finish_if_whole() {
  if (arrival_->missing_size > 0) return;
  Delivery& delivery = *arrival_->delivery;
  if (overflow_.empty() && ready_size_ + delivery.parcel.body.size() <= ready_size_max) {
    ready_size_ += delivery.parcel.body.size();
    delivery.receipt = arrival_->tag;
    ready_.push_back({std::move(delivery), instant_now()});
  } else {
    overflow_.push_back(arrival_->tag);
  }
  arrival_.reset();
}

const std::string& Inbox::begin_subscription() {
  return consumer_tag_ = fmt::format("koine-{}", subscription_);
}

void Inbox::end_subscription() {
  consumer_tag_.clear();
  ++subscription_;
  current_count_ = 0;
}

Delivery Inbox::take() {
  Delivery delivery = std::move(ready_.front().delivery);
  ready_.pop_front();
  ready_size_ -= delivery.parcel.body.size();
  if (ready_.empty()) {
    for (const std::uint64_t tag : std::exchange(overflow_, {})) settle(tag, given_back_);
  }
  return delivery;
}

bool Inbox::acknowledge(const Delivery& delivery) {
  return settle(tag_of(delivery), acknowledged_);
}

bool Inbox::give_back(const Delivery& delivery) { return settle(tag_of(delivery), given_back_); }

bool Inbox::shed(std::size_t window) {
  if (unsettled_.size() <= window || ready_.empty() ||
      instant_now() - ready_.front().since < surplus_wait_max)
    return false;
  while (unsettled_.size() > window && ready_.size() > 1) {
    give_back(ready_.back().delivery);
    ready_size_ -= ready_.back().delivery.parcel.body.size();
    ready_.pop_back();
  }
  return true;
}

bool Inbox::settle(std::uint64_t tag, std::vector<std::uint64_t>& outcome) {
  const auto found = unsettled_.find(tag);
  if (found == unsettled_.end()) return false;
  if (found->second == subscription_) --current_count_;
  unsettled_.erase(found);
  outcome.push_back(tag);
  return true;
}

void Inbox::put_settlements(Wire& wire, amqp_channel_t channel) {
  // First, or an acknowledgement of many would take these too.
  std::ranges::sort(given_back_);
  for (const std::uint64_t tag : given_back_)
    wire.put(channel, AMQP_BASIC_NACK_METHOD, amqp_basic_nack_t{.delivery_tag = tag, .requeue = 1});
  given_back_.clear();

  std::ranges::sort(acknowledged_);
  const auto gap = unsettled_.empty()
                       ? acknowledged_.end()
                       : std::ranges::lower_bound(acknowledged_, unsettled_.begin()->first);
  if (gap != acknowledged_.begin())
    wire.put(channel, AMQP_BASIC_ACK_METHOD, amqp_basic_ack_t{*std::prev(gap), 1});
  for (const std::uint64_t tag : std::span(gap, acknowledged_.end()))
    wire.put(channel, AMQP_BASIC_ACK_METHOD, amqp_basic_ack_t{tag, 0});
  acknowledged_.clear();
}

}  // namespace koine::sdk::amqp
