#pragma once

#include <string>
#include <vector>

#include "admin/calls/broker.h"
#include "server/config.h"
#include "server/connections.h"
#include "server/event_loop.h"

namespace koine {

/// The listeners that the configuration asks for, checked as far as can be without opening one.
struct ListenerPlan {
  struct Listener {
    const DoorKind* kind = nullptr;
    /// Null for a plain one.
    TlsContext tls;
    /// 0 is any free one.
    std::uint16_t port = 0;
    bool is_default_port = false;
  };

  /// Each listener opens on every one.
  std::vector<LocalAddress> addresses;
  std::vector<Listener> listeners;
};

/// `users` has the stored ones too. Fails if an address would let strangers in without that being
/// asked for.
Result<ListenerPlan> plan_listeners(const Config& config, const Users& users, EventLoop& loop);

/// A default port that is taken leaves its listener off with a warning; anything else that goes
/// wrong is a failure.
Result<std::vector<OpenListener>> open_listeners(const ListenerPlan& plan, EventLoop& loop,
                                                 Connections& connections);

/// Opens the port at which other brokers relay their clients, and gives the address to tell them.
Result<Endpoint> open_relay_listener(const Config& config, const ListenerPlan& plan,
                                     const TlsContext& tls, EventLoop& loop,
                                     Connections& connections);

}  // namespace koine
