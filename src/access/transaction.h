#pragma once

#include <functional>
#include <string>
#include <vector>

#include "access/ledger.h"

namespace koine {

/// Publishes and settlements that a client has asked for and not yet committed. A commit makes
/// them durable together or not at all. Leases that it still has when it is destroyed go back to
/// their queues.
class Transaction {
 public:
  /// What the open transactions of one connection may hold between them.
  static constexpr std::size_t size_max = 128 * mebibyte;

  struct Publish {
    Format format{};
    std::string exchange;
    std::string routing_key;
    std::string head;
    std::string body;
    std::vector<std::string> more_keys;
    std::string ordering_key;
    /// It goes straight to the queue that `routing_key` names.
    bool is_sent = false;
    /// Without its keys, which are above.
    PublishOptions options;
    /// Set if its delay and its time to live count from then, and not from the commit.
    std::optional<WallTime> counts_from;
    /// For the door's own use when it sees the receipt.
    bool mandatory = false;

    [[nodiscard]] RawMessage message() const { return {format, exchange, routing_key, head, body}; }
  };

  using OnPublished = std::function<void(const Publish&, const PublishReceipt&)>;

  explicit Transaction(HostHandle& handle) : handle_(handle) {}
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  /// Fails as publishing would, or with `LimitReached` past `size_max`.
  Answer<void> publish(const RawMessage& message, const PublishOptions& options = {},
                       bool mandatory = false);
  /// The same for `HostHandle::send`, to the queue that the message's key names.
  Answer<void> send(const RawMessage& message, const PublishOptions& options = {});
  /// Sets `Publish::counts_from` of the latest to now.
  void start_clocks() { publishes_.back().counts_from = handle_.wall_time(); }
  [[nodiscard]] std::size_t publish_count() const { return publishes_.size(); }
  /// For options that depend on the time of the commit.
  [[nodiscard]] PublishOptions& options_of(std::size_t index) {
    return publishes_.at(index).options;
  }
  /// Takes over leases from `Ledger::take`.
  void settle(const std::vector<Ledger::Item>& items, Settlement settlement);
  [[nodiscard]] std::size_t settlement_count() const { return settlements_.size(); }
  /// How many of those leases were not pulled.
  [[nodiscard]] std::size_t prefetched_count() const { return prefetched_count_; }

  /// Holds later output until the commit is durable. After an error nothing has changed.
  Answer<void> commit(const OnPublished& on_published = {});
  /// Drops the publishes and gives back the leases, unsettled.
  std::vector<Ledger::Item> roll_back();

 private:
  Answer<void> add(const RawMessage& message, const PublishOptions& options);
  Answer<PublishReceipt> carry_out(const Publish& publish);
  void drop_publishes();

  HostHandle& handle_;
  std::vector<Publish> publishes_;
  std::size_t size_ = 0;
  std::vector<std::pair<Ledger::Item, Settlement>> settlements_;
  std::size_t prefetched_count_ = 0;
};

}  // namespace koine
