#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <memory>
#include <span>
#include <vector>

#include "doors/bmq/session.h"
#include "doors/bmq/target.h"

namespace koine::bmq {

/// On one connection.
inline constexpr std::size_t subscriptions_max = 10'000;

/// One open of a queue for reading: a consumer for each of its subscriptions, and the messages that
/// it has not confirmed. Those outlast the subscriptions that they came by.
class Reader {
 public:
  /// `app_id` is empty except in fan-out. Requires: `session` and `target` outlive this.
  Reader(Session& session, const Target& target, std::uint32_t queue_id, std::string app_id);
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  /// What it still holds has failed.
  ~Reader();

  /// Replaces all the subscriptions, or none. One that changes only its limits goes on counting
  /// what it holds.
  Handled<> configure(std::span<const StreamSubscription> subscriptions);
  /// Ignores a GUID that it does not hold.
  void confirm(const Guid& guid);
  /// Ends the subscriptions, and then all that it holds.
  void leave(Settlement settlement);

 private:
  class Feed;

  /// A consumer that a subscription asks for.
  struct Wish {
    std::uint32_t subscription_id = 0;
    ConsumerSpec spec;
  };

  struct GuidHash {
    std::size_t operator()(const Guid& guid) const { return std::hash<ByteView>()(bytes_of(guid)); }
  };

  [[nodiscard]] bool is_broadcast() const { return target_.domain->mode == Mode::Broadcast; }
  [[nodiscard]] bool is_listed() const;
  Handled<std::vector<Wish>> wishes_in(std::span<const StreamSubscription> subscriptions) const;
  Handled<> prepare_group();
  void push(std::uint32_t subscription_id, const Delivery& delivery);

  Session& session_;
  const Target& target_;
  const std::uint32_t queue_id_;
  const std::string group_;
  std::vector<std::shared_ptr<Feed>> feeds_;
  boost::unordered_flat_map<Guid, LeaseToken, GuidHash> unconfirmed_;
};

}  // namespace koine::bmq
