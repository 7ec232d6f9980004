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
  Connections(Gate& gate, const Now& now, ConnectionLimits limits);

  void accept(std::unique_ptr<Stream> stream, const DoorKind& kind);

  /// `progress` is that of the hosts: when it changes, whoever waits for them gets a turn.
  void take_input(std::uint64_t progress);
  void give_output();
  [[nodiscard]] Instant deadline() const;

  /// Tells every client that the broker is stopping.
  void shut_down();
  [[nodiscard]] bool empty() const { return all_.empty(); }

 private:
  struct Slot {
    std::unique_ptr<Connection> connection;
    /// Its entry in `timers_`, which may be earlier than it needs to be.
    Instant timer = never;
  };

  void attend(Connection& connection);
  void set_timer(Connection& connection, Instant when);

  Gate& gate_;
  const Now& now_;
  const ConnectionLimits limits_;
  std::unique_ptr<char[]> scratch_;
  std::uint64_t progress_ = 0;
  Instant next_refusal_warning_;
  /// Accepted while the loop waited, and so before the time was read.
  std::vector<std::pair<std::unique_ptr<Stream>, const DoorKind*>> arrivals_;
  List<Connection, Attention> active_;
  List<Connection, Awaiting> awaiting_;
  std::set<std::pair<Instant, Connection*>> timers_;
  std::map<Connection*, Slot> all_;
};

}  // namespace koine
