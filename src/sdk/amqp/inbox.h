#pragma once

#include <deque>
#include <map>

#include "sdk/amqp/wire.h"
#include "sdk/transport/parcel.h"

namespace koine::sdk::amqp {

/// What one channel has been delivered and has not settled. A receipt is the delivery's tag.
class Inbox {
 public:
  // The three parts of a delivery, as its frames bring them.
  void begin(const amqp_basic_deliver_t& deliver);
  Outcome<void> add_properties(ByteView encoded, std::uint64_t body_size);
  Outcome<void> add_body(ByteView fragment);

  /// Gives the tag of a new consumer.
  const std::string& begin_subscription();
  void end_subscription();
  /// Empty if there is no subscription.
  [[nodiscard]] const std::string& consumer_tag() const { return consumer_tag_; }

  [[nodiscard]] bool has_ready() const { return !ready_.empty(); }
  /// Requires: `has_ready()`.
  [[nodiscard]] Delivery take();

  [[nodiscard]] std::size_t unsettled_count() const { return unsettled_.size(); }
  /// Those of earlier subscriptions, which a broker does not count against the present prefetch.
  [[nodiscard]] std::size_t inherited_count() const { return unsettled_.size() - current_count_; }

  // Each is false if it was settled before.
  bool acknowledge(const Delivery& delivery);
  bool give_back(const Delivery& delivery);
  /// Gives back what has been fetched beyond `window` and is not being worked off quickly. Says
  /// whether there was any.
  bool shed(std::size_t window);

  [[nodiscard]] std::size_t unsent_count() const { return acknowledged_.size(); }
  /// Puts the settlements so far in as few frames as will do.
  void put_settlements(Wire& wire, amqp_channel_t channel);

 private:
  struct Arrival {
    std::uint64_t tag = 0;
    bool is_redelivered = false;
    std::optional<Delivery> delivery;
    std::uint64_t missing_size = 0;
  };
  struct Ready {
    Delivery delivery;
    Instant since;
  };

  void finish_if_whole();
  bool settle(std::uint64_t tag, std::vector<std::uint64_t>& outcome);

  std::optional<Arrival> arrival_;
  std::deque<Ready> ready_;
  std::size_t ready_size_ = 0;
  /// Those that there was no room for. To return them at once would only bring them again.
  std::vector<std::uint64_t> overflow_;
  /// From each tag to the number of its subscription.
  std::map<std::uint64_t, std::uint64_t> unsettled_;
  std::vector<std::uint64_t> acknowledged_;
  std::vector<std::uint64_t> given_back_;
  std::string consumer_tag_;
  std::uint64_t subscription_ = 1;
  std::size_t current_count_ = 0;
};

}  // namespace koine::sdk::amqp
