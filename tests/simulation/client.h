#pragma once

#include <list>
#include <optional>

#include "simulation/model.h"
#include "support/test_client.h"

namespace koine::test {

/// A connection that tells the model of all that it is given. Something counts as confirmed or
/// delivered only when its bytes have left the link.
class Client {
 public:
  /// A consumer, or a pull.
  struct Reader final : Sink {
    Reader(Client& its_client, std::string its_queue, TakeSpec its_spec)
        : client(its_client), queue(std::move(its_queue)), spec(std::move(its_spec)) {}

    bool is_ready() override { return true; }
    bool deliver(const Delivery& delivery) override;
    void on_cancelled() override { was_cancelled = true; }

    Client& client;
    std::string queue;
    TakeSpec spec;
    Filter filter;
    std::optional<std::uint32_t> partition;
    std::unique_ptr<Subscription> subscription;
    bool was_cancelled = false;
  };

  /// A publish that was told to wait.
  struct Stalled {
    Letter letter;
    std::uint64_t progress = 0;
  };

  Client(TestBroker& broker, Model& model) : broker_(broker), model_(model), connection_(broker) {}
  ~Client() { readers.clear(); }

  [[nodiscard]] HostHandle& handle() { return connection_.handle(); }

  /// Answers the request just made. When the answer arrives, `version` has been promised.
  void answer(Model::Version version);
  bool receive(std::size_t size_max = SIZE_MAX);
  [[nodiscard]] bool is_waiting() { return connection_.link().unsent_size() > 0; }
  [[nodiscard]] bool is_congested() { return connection_.link().is_congested(); }

  /// Keeps the letter for `retry` if the host cannot take it now.
  void publish(const Letter& letter);
  /// Asks again as a stalled door does: only after the host has made progress.
  bool retry();
  Model::Version settle(const LeaseToken& lease, Settlement settlement);
  /// Gives back every lease, as a door does when its client goes.
  void hang_up();

  [[nodiscard]] std::uint64_t delivery_count() const { return delivery_count_; }

  std::list<Reader> readers;
  /// Those that have arrived.
  std::vector<LeaseToken> leases;
  std::optional<Stalled> stalled;

 private:
  TestBroker& broker_;
  Model& model_;
  TestClient connection_;
  std::deque<LeaseToken> leases_on_their_way_;
  std::uint64_t delivery_count_ = 0;
};

}  // namespace koine::test
