#pragma once

#include <map>
#include <memory>

#include "access/ledger.h"
#include "base/string_map.h"
#include "doors/stomp/outlet.h"
#include "doors/stomp/refusal.h"

namespace koine::stomp {

enum class AckMode : std::uint8_t { Auto, Client, ClientIndividual };

struct FeedSpec {
  /// A 1.0 subscription may have none, and is then known by its destination.
  std::optional<std::string> id;
  std::string destination;
  AckMode ack_mode = AckMode::Auto;
  std::string queue;
  ConsumerSpec consumer;
  /// The queue was made for this subscription, so ending the subscription for good deletes it.
  bool owns_queue = false;
};

class Feeds;

/// One STOMP subscription. What it has not seen acknowledged goes back when it is destroyed.
class Feed final : private Sink {
 public:
  Feed(Feeds& owner, std::uint64_t serial, FeedSpec spec);

  [[nodiscard]] const FeedSpec& spec() const { return spec_; }
  [[nodiscard]] std::uint64_t delivered_count() const { return delivered_count_; }
  [[nodiscard]] Ledger& ledger() { return ledger_; }

 private:
  friend class Feeds;

  bool is_ready() override { return true; }
  bool deliver(const Delivery& delivery) override;
  void on_cancelled() override;

  Feeds& owner_;
  const std::uint64_t serial_;
  const FeedSpec spec_;
  const Outlet::Recipient recipient_;
  std::uint64_t delivered_count_ = 0;
  bool is_cancelled_ = false;
  Ledger ledger_;
  std::unique_ptr<Subscription> subscription_;
};

/// The subscriptions of one connection. Each has a serial number that is never used again.
class Feeds {
 public:
  static constexpr std::size_t count_max = 10'000;

  Feeds(Link& link, HostHandle& handle, Outlet& outlet)
      : link_(link), handle_(handle), outlet_(outlet) {}

  /// Fails if the spec's id is taken or there is no room. Asked before a queue is made for it.
  [[nodiscard]] Handled check_open(const FeedSpec& spec) const;
  /// Requires: `check_open` has passed.
  Handled open(const FeedSpec& spec);
  void close(Feed& feed);

  // These give null if there is none.
  [[nodiscard]] Feed* with_serial(std::uint64_t serial) const;
  [[nodiscard]] Feed* with_id(std::string_view id) const;
  [[nodiscard]] Feed* with_destination(std::string_view destination) const;
  /// One whose queue has been deleted. The door is woken when there is one.
  [[nodiscard]] const Feed* cancelled() const;

  [[nodiscard]] bool has_closed(std::uint64_t serial) const {
    return serial <= last_serial_ && !by_serial_.contains(serial);
  }

 private:
  friend class Feed;

  Link& link_;
  HostHandle& handle_;
  Outlet& outlet_;
  std::uint64_t last_serial_ = 0;
  StringMap<Feed*> by_id_;
  StringMap<Feed*> unnamed_by_destination_;
  std::map<std::uint64_t, std::unique_ptr<Feed>> by_serial_;
};

}  // namespace koine::stomp
