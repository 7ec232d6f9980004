#include "access/subscription.h"

#include "access/host_handle.h"
#include "core/host.h"

namespace koine {

Subscription::~Subscription() {
  if (consumer_ == nullptr) return;
  const Queue& queue = *consumer_->group->queue;
  const bool may_delete_kept_queue = queue.is_kept() && queue.spec.auto_delete;
  handle_.host_.topology().remove_consumer(*consumer_);
  if (may_delete_kept_queue) handle_.hold_for_all();
}

void Subscription::set_credit(Credit credit) {
  if (consumer_ == nullptr) return;
  consumer_->spec.credit = credit;
  handle_.host_.roster().wake(*consumer_);
}

void Subscription::wake() {
  if (consumer_ != nullptr) handle_.host_.roster().wake(*consumer_);
}

void Subscription::drain() {
  if (consumer_ != nullptr) handle_.host_.roster().drain(*consumer_);
}

void Subscription::shun(const LeaseToken& lease) {
  if (consumer_ != nullptr) handle_.host_.roster().shun(*consumer_, lease);
}

void Subscription::release(std::optional<Place> place, Settlement settlement) {
  if (consumer_ != nullptr) handle_.host_.leases().release_held(*consumer_, place, settlement);
}

std::uint64_t Subscription::unsettled_count() const {
  return consumer_ != nullptr ? consumer_->unsettled_messages : 0;
}

bool Subscription::is_ready() {
  if (!handle_.link_.is_congested() && (sink_ == nullptr || sink_->is_ready())) return true;
  handle_.has_paused_ = true;
  return false;
}

bool Subscription::deliver(const Delivery& delivery) {
  handle_.link_.hold(delivery.barrier);
  // Whoever was served last is woken last, so one busy queue cannot take the whole link.
  if (is_listed<InHandle>(*this) && &handle_.subscriptions_.back() != this) {
    unlist<InHandle>(*this);
    handle_.subscriptions_.push_back(*this);
  }
  const bool taken = sink_->deliver(delivery);
  handle_.has_paused_ |= !taken;
  // The dispatcher is about to record it: as settled, if the consumer does not acknowledge.
  if (taken && delivery.is_kept && settles_on_delivery_) {
    handle_.settlement_barrier_ = handle_.host_.recorder().head() + 1;
  }
  return taken;
}

Party* Subscription::party() { return &handle_.party_; }

bool Subscription::is_backed_up() { return handle_.link_.is_congested(); }

void Subscription::on_cancelled() {
  consumer_ = nullptr;
  if (sink_ != nullptr) sink_->on_cancelled();
  if (waiter_ != nullptr) waiter_->on_cancelled();
}

}  // namespace koine
