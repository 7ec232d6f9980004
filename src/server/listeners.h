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

/// Opens each enabled door on each address. A default port that is taken leaves its door off with
/// a warning; anything else that goes wrong is a failure.
Result<std::vector<OpenListener>> open_listeners(const Config& config, const Gate& gate,
                                                 EventLoop& loop, Connections& connections);

/// Replaces the file in one step, so that a reader sees all of it or none.
Result<void> write_ready_file(const std::string& path, const std::vector<OpenListener>& listeners);

}  // namespace koine
