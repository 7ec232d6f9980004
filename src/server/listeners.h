#pragma once

#include <string>
#include <vector>

#include "server/config.h"
#include "server/connections.h"
#include "server/event_loop.h"

namespace koine {

struct OpenListener {
  std::string name;
  std::uint16_t port = 0;
  std::string url;
};

/// The addresses to bind. Fails if one would let strangers in without that being asked for.
Result<std::vector<LocalAddress>> addresses_of(const Config& config, const Gate& gate,
                                               EventLoop& loop);

/// Opens each enabled door on each address. A default port that is taken leaves its door off with
/// a warning; anything else that goes wrong is a failure.
Result<std::vector<OpenListener>> open_listeners(const Config& config,
                                                 const std::vector<LocalAddress>& addresses,
                                                 EventLoop& loop, Connections& connections);

}  // namespace koine
