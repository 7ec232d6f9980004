#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <random>
#include <string>

#include "access/unique.h"
#include "base/time.h"
#include "doors/redis/channels.h"
#include "doors/redis/key_waits.h"

namespace koine::redis {

class Scripts;
struct Session;

/// What the connections to one host share. None of it is durable.
struct Hub {
  /// Those that have logged in, by id.
  std::map<std::uint64_t, Session*> sessions;
  KeyWaits key_waits;
  Channels channels;
  /// For the commands that choose a member.
  std::mt19937_64 random{static_cast<std::uint64_t>(unique_number())};
  std::uint64_t command_count = 0;
  /// The most that INFO has seen the key space take.
  std::size_t footprint_peak = 0;
  /// Null until a script is first loaded.
  std::shared_ptr<Scripts> scripts;
};

/// What all the connections of this door share.
struct Commons {
  WallTime started_at;
  /// By the name of the host.
  std::map<std::string, Hub, std::less<>> hubs;
  std::uint64_t last_session_id = 0;
};

}  // namespace koine::redis
