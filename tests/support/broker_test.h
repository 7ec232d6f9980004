#pragma once

#include <gtest/gtest.h>

#include <list>
#include <optional>
#include <string>
#include <vector>

#include "support/test_client.h"

namespace koine::test {

using namespace std::chrono_literals;

using Bodies = std::vector<std::string>;

/// Nothing, if it succeeded.
template <typename T>
std::optional<Error> error_of(const Answer<T>& answer) {
  return answer ? std::nullopt : std::optional(answer.error());
}

/// Empty, if it succeeded.
template <typename T>
std::string failure_of(const Result<T>& result) {
  return result ? "" : result.error().message;
}

/// A body of `size` bytes that starts with `<number>`.
std::string numbered(std::size_t number, std::size_t size = 0);
Bodies numbered_range(std::size_t first, std::size_t end, std::size_t size = 0);

/// A running broker and one client. Each verb runs the broker until it is idle, without moving the
/// clock, and throws if it is refused, which fails the test.
class BrokerTest : public ::testing::Test {
 protected:
  explicit BrokerTest(TestBrokerOptions options = {});

  TestClient& connect() { return clients_.emplace_back(broker); }
  /// The default client, which is new after each start.
  TestClient& client() { return *client_; }
  HostHandle& handle() { return client_->handle(); }
  FakeDisk& disk() { return broker.disk(); }

  void start();
  void restart();
  void kill_and_restart();
  void cut_power_and_restart(Unsynced fate = Unsynced::Dropped);
  /// Starts again on an empty disk.
  void start_afresh();

  void declare(std::string_view queue, const QueueSpec& spec = {});
  void declare_group(std::string_view queue, std::string_view group, const GroupSpec& spec = {});
  void declare_exchange(std::string_view name, const ExchangeSpec& spec);
  void bind(std::string_view exchange, std::string_view queue, std::string_view key = "",
            const Table& arguments = {});

  /// Runs nothing. The flag turns true when the confirm has reached the client.
  const bool& start_publish(std::string_view queue, std::string_view body);
  /// Runs nothing. The flag turns true when what is written now has reached the client.
  const bool& answer();
  PublishReceipt publish(const RawMessage& message, const PublishOptions& options = {});
  void publish(std::string_view queue, std::string_view body);
  /// Commits only when the host asks the publisher to wait, and at the end.
  void publish_all(std::string_view queue, const Bodies& bodies);

  Inbox& subscribe(std::string_view queue, const ConsumerSpec& spec = {});
  std::optional<Received> pull(std::string_view queue, const TakeSpec& spec = {});
  void settle(const Received& message, Settlement settlement = Settlement::Accept);
  /// Consumes and settles all that the group has ready.
  Bodies drain(std::string_view queue, std::string_view group = "");

  std::uint64_t ready_count(std::string_view queue);
  bool has_queue(std::string_view queue);
  bool has_exchange(std::string_view exchange);

  TestBroker broker;

 private:
  std::list<TestClient> clients_;
  TestClient* client_ = nullptr;
  std::list<bool> flags_;
};

}  // namespace koine::test
