#pragma once

#include "access/group_handle.h"
#include "doors/pulsar/start.h"

namespace koine::pulsar {

[[nodiscard]] std::string_view name_of(SubscriptionType kind);

/// One consumer of a subscription, on either listener. A subscription is a named group of the core
/// that spans the topic's partitions; which of its consumers may receive is decided here.
class Consumer : private Sink {
 public:
  /// Pulsar's limit, for the types that share messages.
  static constexpr std::uint64_t unacknowledged_max = 50'000;

  struct Wish {
    std::string subscription;
    std::string name;
    SubscriptionType kind = SubscriptionType::Exclusive;
    /// The lowest is served first.
    std::int32_t priority_level = 0;
    bool is_durable = true;
    /// Counts only if the subscription is new. A durable one starts at the earliest or the latest.
    Start start = latest_id;
    std::shared_ptr<const LastResort> last_resort;
  };

  enum class State : std::uint8_t {
    Active,
    /// Another consumer of a Failover subscription is active.
    Standby,
    /// A seek has closed it. It keeps a reader's subscription alive until the client is back.
    Suspended,
    Ended,
  };

  /// Requires: `client` outlives this.
  Consumer(Client& client, Topic topic, Wish wish)
      : client_(client), topic_(std::move(topic)), wish_(std::move(wish)) {}
  Consumer(const Consumer&) = delete;
  Consumer& operator=(const Consumer&) = delete;
  ~Consumer() override { leave(); }

  /// Call it once. Whenever `state()` changes after that, the client's link is woken.
  Handled<> enter();
  /// Gives back what it holds. It is then `Ended`.
  void leave();
  /// Ends the subscription too. Unless `is_forced`, only if it has no other consumer.
  Handled<> unsubscribe(bool is_forced);

  [[nodiscard]] State state() const { return state_; }
  [[nodiscard]] const Wish& wish() const { return wish_; }
  [[nodiscard]] const Topic& topic() const { return topic_; }
  [[nodiscard]] Client& client() const { return client_; }
  [[nodiscard]] bool is_connected() const {
    return state_ == State::Active || state_ == State::Standby;
  }
  [[nodiscard]] bool shares() const {
    return wish_.kind == SubscriptionType::Shared || wish_.kind == SubscriptionType::KeyShared;
  }
  [[nodiscard]] std::uint64_t unacknowledged_count() const {
    return subscription_ ? subscription_->unsettled_count() : 0;
  }
  /// Only where messages are shared does a redelivery count.
  [[nodiscard]] std::uint32_t redelivery_count_of(const Delivery& delivery) const {
    return shares() ? delivery.failures : 0;
  }
  /// How many more messages its client has room for.
  [[nodiscard]] virtual std::int64_t permits() const = 0;

  /// Call it when `permits()` has risen.
  void resume();
  void acknowledge(std::uint32_t partition, Run run);
  /// With no place, all that it holds.
  void redeliver(std::optional<Place> place);
  /// Moves the subscription, and suspends all its consumers of this topic.
  Handled<> seek(const Start& start);
  [[nodiscard]] Handled<LastId> last_id();

 protected:
  /// Must not call back into the host.
  virtual void send(const Delivery& delivery) = 0;

 private:
  bool is_ready() final { return state_ == State::Active && permits() > 0; }
  bool deliver(const Delivery& delivery) final;
  void on_cancelled() final { become(State::Ended); }

  [[nodiscard]] GroupHandle group() const {
    return {*client_.handle, topic_.queue, wish_.subscription};
  }
  [[nodiscard]] std::vector<Consumer*> connected_peers() const;
  [[nodiscard]] bool would_disorder(const QueueSpec& queue) const;
  Handled<> check_company() const;
  Handled<> subscribe(LogHandle& log);

  Handled<> move_to(const std::vector<Place>& places);
  void become(State state);
  void elect();

  Client& client_;
  const Topic topic_;
  const Wish wish_;
  std::shared_ptr<Room> room_;
  std::unique_ptr<Subscription> subscription_;
  State state_ = State::Ended;
  bool counts_redeliveries_ = false;
  /// Of its first lane: all below is settled, and nothing from its end on has been delivered.
  Run outstanding_;
};

/// What a subscription has not acknowledged of one topic or partition.
struct Backlog {
  std::uint64_t count = 0;
  std::uint64_t delivered_count = 0;
};

[[nodiscard]] Backlog backlog_of(Client& client, const Topic& topic, const LogHandle& log,
                                 std::string_view subscription);

}  // namespace koine::pulsar
