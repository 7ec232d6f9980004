#pragma once

#include "access/link.h"
#include "base/list.h"
#include "core/consumer.h"

namespace koine {

class GroupHandle;
class HostHandle;
struct InHandle;

/// A consumer or a waiter, for as long as this lives. It stands between the dispatcher and a door's
/// sink, to hold each delivery until it is durable and to pause while the link is congested.
class Subscription final : public ListHook<InHandle>, private Sink {
 public:
  Subscription(HostHandle& handle, Sink& sink, const TakeSpec& take)
      : handle_(handle), sink_(&sink), settles_on_delivery_(take.settle_on_delivery) {}
  Subscription(HostHandle& handle, Waiter& waiter) : handle_(handle), waiter_(&waiter) {}
  Subscription(const Subscription&) = delete;
  Subscription& operator=(const Subscription&) = delete;
  ~Subscription() override;

  /// What the consumer holds counts against the new credit.
  void set_credit(Credit credit);
  /// The sink may be ready again.
  void wake();
  /// See `Roster::drain` and `Roster::shun`.
  void drain();
  void shun(const LeaseToken& lease);
  /// See `Leases::release_held`. For a door that settles by offset, and so keeps no `Ledger`.
  void release(std::optional<Place> place, Settlement settlement);
  [[nodiscard]] std::uint64_t unsettled_count() const;

 private:
  friend class GroupHandle;
  friend class HostHandle;

  bool is_ready() override;
  bool deliver(const Delivery& delivery) override;
  void on_cancelled() override;
  void on_drained() override { sink_->on_drained(); }
  Party* party() override;
  bool is_backed_up() override;

  HostHandle& handle_;
  // One of these two is set.
  Sink* sink_ = nullptr;
  Waiter* waiter_ = nullptr;
  const bool settles_on_delivery_ = false;
  /// Null for a pull, and once the host has cancelled it.
  Consumer* consumer_ = nullptr;
};

}  // namespace koine
