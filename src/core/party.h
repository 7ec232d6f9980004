#pragma once

#include <functional>
#include <map>
#include <string>

#include "core/types.h"

namespace koine {

/// Where `History` last wrote down a name, so that it need not do so for each event.
struct HistoryLabel {
  std::uint64_t chunk = 0;
  std::uint16_t number = 0;
};

/// One connection, as an operator knows it.
struct Party {
  ClientId id = 0;
  /// Static text.
  std::string_view door;
  std::string address;
  std::string user;
  /// What the client calls itself. May be empty.
  std::string name;
  WallTime since;
  /// Ends the connection, in a later turn.
  std::function<void()> evict;

  std::uint64_t published_count = 0;
  std::uint64_t delivered_count = 0;
  mutable HistoryLabel label;
};

/// Those that are connected to one host.
using Parties = std::map<ClientId, Party*>;

}  // namespace koine
