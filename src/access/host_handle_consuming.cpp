#include "access/host_handle.h"
#include "core/host.h"

namespace koine {

Answer<std::unique_ptr<Subscription>> HostHandle::subscribe(std::string_view queue,
                                                            const ConsumerSpec& spec, Sink& sink) {
  Answer<Group*> group = open_group(queue, spec.take.group);
  if (!group && group.error() == Error::GroupNotFound && spec.take.group.empty()) {
    Queue& found = *host_.state().find_queue(queue);
    group = found.spec.kind == QueueKind::Log
                ? host_.topology().create_reader(found, spec.log_start)
                : host_.topology().create_subscriber(found);
  }
  KOINE_TRY(group);
  return add_consumer(**group, spec, sink);
}

Answer<std::unique_ptr<Subscription>> HostHandle::subscribe_to_replies(std::string_view queue,
                                                                       Sink& sink) {
  KOINE_TRY(host_.recorder().admit_bookkeeping());
  const Answer<Queue*> created =
      host_.topology().create_queue(queue, {.durable = false, .auto_delete = true}, party_.id);
  KOINE_TRY(created);
  auto subscription = add_consumer(*(*created)->work_group(),
                                   {.take = {.settle_on_delivery = true}, .exclusive = true}, sink);
  if (!subscription) host_.topology().delete_queue(**created);
  return subscription;
}

Answer<std::unique_ptr<Subscription>> HostHandle::add_consumer(Group& group,
                                                               const ConsumerSpec& spec,
                                                               Sink& sink) {
  auto subscription = std::make_unique<Subscription>(*this, sink, spec.take);
  const Answer<Consumer*> consumer = host_.roster().add(group, spec, *subscription);
  if (!consumer && !group.durable && group.consumer_count == 0)
    host_.topology().delete_group(group);
  KOINE_TRY(consumer);
  subscription->consumer_ = *consumer;
  subscriptions_.push_back(*subscription);
  return subscription;
}

Answer<bool> HostHandle::pull(std::string_view queue, const TakeSpec& spec, Sink& sink) {
  const Answer<Group*> group = open_group(queue, spec.group);
  KOINE_TRY(group);
  if (link_.is_congested()) return Error::Busy;
  host_.topology().mark_used(*(*group)->queue);
  Subscription once(*this, sink, spec);
  return host_.dispatcher().pull(**group, spec, once);
}

std::uint64_t HostHandle::new_taker() { return host_.roster().new_taker(); }

Answer<std::unique_ptr<Subscription>> HostHandle::wait(std::string_view queue, Waiter& waiter) {
  const Answer<Group*> group = open_group(queue, "");
  KOINE_TRY(group);
  return add_waiter(**group, waiter);
}

Answer<std::unique_ptr<Subscription>> HostHandle::add_waiter(Group& group, Waiter& waiter) {
  auto subscription = std::make_unique<Subscription>(*this, waiter);
  const Answer<Consumer*> consumer = host_.roster().add_waiter(group, waiter, *subscription);
  KOINE_TRY(consumer);
  subscription->consumer_ = *consumer;
  subscriptions_.push_back(*subscription);
  return subscription;
}

void HostHandle::resume_deliveries() {
  if (!std::exchange(has_paused_, false)) return;
  for (const Subscription& subscription : subscriptions_) {
    if (subscription.consumer_ != nullptr) host_.roster().wake(*subscription.consumer_);
  }
}

Answer<void> HostHandle::settle(const LeaseToken& lease, Settlement settlement) {
  const Answer<Barrier> barrier = host_.leases().settle(lease, settlement);
  // Whatever made a lease stale may not be durable yet, and an answer will rely on it.
  settlement_barrier_ =
      std::max(settlement_barrier_, barrier ? *barrier : host_.recorder().barrier());
  KOINE_TRY(barrier);
  return {};
}

bool HostHandle::is_live(const LeaseToken& lease) const { return host_.leases().is_live(lease); }

Answer<void> HostHandle::renew(const LeaseToken& lease, Duration duration) {
  return host_.leases().renew(lease, duration);
}

Answer<void> HostHandle::amend(const LeaseToken& lease, const Table& headers) {
  return host_.leases().amend(lease, headers);
}

bool HostHandle::lane_belongs_to(std::string_view queue, const LeaseToken& lease) const {
  const Queue* named = host_.state().find_queue(queue);
  const Lane* lane = host_.state().find_lane(lease.lane);
  return named != nullptr && lane != nullptr && lane->group == named->work_group();
}

}  // namespace koine
