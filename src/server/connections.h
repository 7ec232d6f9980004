#pragma once

#include <map>
#include <memory>
#include <set>
#include <vector>

#include "server/config.h"
#include "server/connection.h"

namespace koine {

/// All the connections, and which of them need a turn. One that is idle costs a turn nothing.
class Connections {
 public:
  Connections(Gate& gate, DoorCommons& commons, const Now& now, ConnectionLimits limits);

  /// Lowers the limit, if need be, so that no more than `count` sockets are ever open. Fails if
  /// more are open already.
  Result<void> fit_into_descriptors(std::size_t count);

  /// Past the limit a few clients are let in to be told so, and the others are closed at once.
  void accept(std::unique_ptr<Stream> stream, const DoorKind& kind);

  /// `progress` is that of the hosts: when it changes, whoever waits for them gets a turn.
  void take_input(std::uint64_t progress);
  void give_output();
  [[nodiscard]] Instant deadline() const;

  /// See `Link::stop_watching`.
  void stop_watching(const Position& durable);
  /// See `Connection::abandon`.
  void abandon(const Position& durable);
  /// Tells every client that the broker is stopping.
  void shut_down();
  [[nodiscard]] bool empty() const { return all_.empty(); }

 private:
  struct Arrival {
    std::unique_ptr<Stream> stream;
    const DoorKind* kind = nullptr;
    bool is_surplus = false;
  };

  struct Slot {
    std::unique_ptr<Connection> connection;
    /// Its entry in `timers_`, which may be earlier than it needs to be.
    Instant timer = never;
  };

  void attend(Connection& connection);
  void set_timer(Connection& connection, Instant when);

  Gate& gate_;
  DoorCommons& commons_;
  const Now& now_;
  ConnectionLimits limits_;
  const std::size_t configured_count_ = limits_.count;
  /// These two count the arrivals too.
  std::size_t admitted_count_ = 0;
  std::size_t surplus_count_ = 0;
  std::unique_ptr<char[]> scratch_;
  std::uint64_t progress_ = 0;
  Instant next_refusal_warning_;
  /// Accepted while the loop waited, and so before the time was read.
  std::vector<Arrival> arrivals_;
  List<Connection, Attention> active_;
  List<Connection, Awaiting> awaiting_;
  std::set<std::pair<Instant, Connection*>> timers_;
  std::map<Connection*, Slot> all_;
};

}  // namespace koine
