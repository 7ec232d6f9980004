#pragma once

#include <list>

#include "simulation/client.h"

namespace koine::test {

/// One broker, its clients and its model, and the scheduler that lets them run. Everything that
/// happens in it follows from the seed.
class World {
 public:
  /// `options` may carry a sabotage. Sizes and limits are drawn from its seed.
  explicit World(TestBrokerOptions options);
  ~World() { clients.clear(); }

  /// Lets one of the host, a worker or a client do something. False if none can.
  bool step();
  /// Steps until nothing is left to do at this instant.
  void run();
  /// Runs, and moves the clock from deadline to deadline.
  void pass(Duration duration);
  /// Passes time until `is_done`. It is a violation if `what` has not happened in a minute.
  void await(std::string_view what, const std::function<bool()>& is_done);
  /// Gives the host a turn, whether or not it has asked for one.
  void turn_host();
  /// Call it after anything that may have delivered.
  void account_for_losses();
  void check_contents();

  /// Recovers, and checks what was recovered. False if an injected fault got in the way.
  bool try_start();
  void start();
  void stop();
  /// Kills the process, and perhaps cuts the power too.
  void crash();
  /// For a broker that has died, as it may in the middle of an operation that reads on the spot.
  void replace_dead_broker();

  [[nodiscard]] Client& any_client() { return random.pick(clients); }
  /// Null if there is none.
  [[nodiscard]] const std::string* any_queue();
  Letter new_letter();

  void fill_disk();
  void free_disk();
  [[nodiscard]] bool is_disk_full() const { return starts_on_full_disk_.has_value(); }
  [[nodiscard]] std::size_t segment_size() { return broker.options().segment_size; }

  /// A durable commit follows all that lies before this.
  [[nodiscard]] Position sealed_end() const { return sealed_end_; }

  Random random;
  TestBroker broker;
  Model model{broker.now()};
  std::list<Client> clients;
  /// The broker may fail for a reason that it was given.
  bool has_injected_fault = false;
  /// How often each notable thing happened, to show that the runs reach them.
  std::map<std::string, std::uint64_t> tally;

 private:
  bool step_actor(std::size_t actor);
  /// Runs ahead of the rest of a turn, so that the model has heard of it before any delivery.
  void let_go_by_time();
  /// Changes whenever a turn of the host does anything.
  [[nodiscard]] std::vector<std::uint64_t> fingerprint();

  MessageId last_letter_ = 0;
  std::size_t body_size_max_;
  Position durable_ = 0;
  Position sealed_end_ = 0;
  std::uint64_t losses_ = 0;
  std::size_t idle_turns_ = 0;
  std::optional<std::size_t> starts_on_full_disk_;
};

}  // namespace koine::test
