#pragma once

#include <deque>
#include <functional>
#include <list>
#include <memory>
#include <string>
#include <vector>

#include "support/test_broker.h"

namespace koine::test {

/// A delivery that owns its bytes.
struct Received {
  std::string exchange;
  std::string routing_key;
  std::string head;
  std::string body;
  WallTime stored_at;
  LeaseToken lease;
  bool redelivered = false;
  std::uint32_t failures = 0;
};

class TestClient;

/// What has reached the client of one consumer.
class Inbox final : public Sink {
 public:
  explicit Inbox(TestClient& client) : client_(client) {}

  bool is_ready() override { return is_willing; }
  bool deliver(const Delivery& delivery) override;
  void on_cancelled() override { was_cancelled = true; }

  /// Requires: something has been received.
  Received take();
  /// Takes all that has been received.
  std::vector<std::string> take_bodies();

  std::deque<Received> received;
  std::unique_ptr<Subscription> subscription;
  bool is_willing = true;
  bool declines = false;
  bool was_cancelled = false;

 private:
  TestClient& client_;
};

/// A connection with no protocol: the least that a door does. The client learns of something only
/// when its bytes have left the link.
class TestClient final : public Peer {
 public:
  explicit TestClient(TestBroker& broker);
  ~TestClient() override { drop(); }

  [[nodiscard]] HostHandle& handle() { return *handle_; }
  [[nodiscard]] Link& link() { return link_; }

  /// Writes `size` bytes to the link, and runs `on_arrival` when the last of them has left.
  void send(std::function<void()> on_arrival, std::size_t size = 1);
  /// Takes up to `size_max` bytes from the link. False if none may leave.
  bool receive(std::size_t size_max = SIZE_MAX);
  /// A client that is not reading gets nothing from the broker's turns.
  void set_reading(bool is_reading) { is_reading_ = is_reading; }

  /// It lasts as long as the client.
  Inbox& new_inbox() { return inboxes_.emplace_back(*this); }
  Answer<Inbox*> subscribe(std::string_view queue, const ConsumerSpec& spec = {});

  bool take_turn() override { return is_reading_ && receive(); }
  /// Leases are not given back: a door's `Ledger` does that.
  void drop() override;

 private:
  Link link_{"test", [] {}};
  std::unique_ptr<HostHandle> handle_;
  std::list<Inbox> inboxes_;
  /// By the count of bytes that must have left.
  std::deque<std::pair<std::uint64_t, std::function<void()>>> arrivals_;
  std::uint64_t received_size_ = 0;
  bool is_reading_ = true;
};

}  // namespace koine::test
