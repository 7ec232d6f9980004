#pragma once

#include <set>

#include "core/dispatcher.h"

namespace koine {

/// Creates and deletes queues, groups, exchanges and bindings, with all that follows from that.
class Topology {
 public:
  Topology(State& state, Recorder& recorder, Dispatcher& dispatcher, const HostLimits& limits)
      : state_(state), recorder_(recorder), dispatcher_(dispatcher), limits_(limits) {}

  /// Deletes what a restart does not keep.
  void drop_transient();

  /// Fails if the queue is exclusive to another client.
  [[nodiscard]] Answer<Queue*> open_queue(std::string_view name, ClientId client) const;
  Answer<Queue*> create_queue(std::string_view name, const QueueSpec& spec, ClientId client);
  void delete_queue(Queue& queue);
  /// Deletes the client's exclusive queues.
  void disconnect(ClientId client);

  Answer<Group*> create_group(Queue& queue, std::string_view name, const GroupSpec& spec);
  void delete_group(Group& group);
  /// Settles the ready messages, and gives their number.
  std::uint64_t purge(Group& group);
  /// Removes the consumer, and with it a queue or group that lasts only while it has one.
  void remove_consumer(Consumer& consumer);

  Answer<Exchange*> create_exchange(std::string_view name, const ExchangeSpec& spec);
  void delete_exchange(Exchange& exchange);

  /// Adding a binding that exists, or removing one that does not, succeeds.
  Answer<void> bind(Exchange& source, Destination& destination, std::string_view key,
                    const Table& arguments);
  void unbind(Exchange& source, Destination& destination, std::string_view key,
              const Table& arguments);

 private:
  /// Deletes those of these exchanges that are auto-delete and have no binding left.
  void delete_unbound(std::vector<Id> exchanges);

  State& state_;
  Recorder& recorder_;
  Dispatcher& dispatcher_;
  const HostLimits& limits_;
  std::set<std::pair<ClientId, Id>> exclusive_queues_;
};

}  // namespace koine
