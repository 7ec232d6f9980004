#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/time.h"

namespace koine {

class Catalog;

struct OpenListener {
  std::string name;
  std::uint16_t port = 0;
  std::string url;
};

namespace admin {

/// The brokers that share a database, as one of them last saw them.
struct ClusterView {
  struct Member {
    std::string name;
    std::string address;
    /// Not while it starts or stops.
    bool is_taking = false;
  };

  struct Placed {
    std::string name;
    /// Empty while it has none.
    std::string owner;
    std::uint64_t epoch = 0;
    bool is_here = false;
    /// Of its journal, that this broker has yet to read.
    std::uint64_t lag_bytes = 0;
  };

  /// This broker's.
  std::string name;
  bool has_lease = false;
  /// Whether the database has a synchronous standby.
  bool has_standby = false;
  std::vector<Member> brokers;
  std::vector<Placed> hosts;
};

/// What the API knows of the broker besides its hosts.
struct Broker {
  WallTime started_at;
  std::vector<OpenListener> listeners;
  Catalog* catalog = nullptr;
  /// Null unless its journals are in PostgreSQL.
  std::function<ClusterView()> cluster;
};

}  // namespace admin

}  // namespace koine
