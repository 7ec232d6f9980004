#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "access/gate.h"
#include "doors/redis/blocker.h"
#include "doors/redis/hub.h"
#include "wire/resp/reply.h"

namespace koine::redis {

/// The commands between MULTI and EXEC.
struct Queued {
  std::vector<std::pair<const Command*, SavedRequest>> commands;
  std::size_t size = 0;
  /// One was refused, so none will run.
  bool is_spoiled = false;
};

/// What is known of the top-level command that is running, and of those that it runs.
struct Step {
  bool is_disk_full = false;
  bool has_written = false;
};

/// All that one connection holds.
struct Session {
  Session(Gate& its_gate, Link& its_link, Commons& its_commons);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  /// Opens the user's default host. Changes nothing if it refuses.
  Outcome enter(const Principal& principal);
  /// Gives up the host, and all that was held there.
  void leave();
  /// Hands `replies` to the link.
  void flush();

  Gate& gate;
  Link& link;
  Commons& commons;
  Login login{link};
  const std::uint64_t id;

  /// Null until it has logged in.
  std::unique_ptr<HostHandle> handle;
  /// Null until it has first logged in. It never changes after that.
  Hub* hub = nullptr;

  resp::Protocol protocol = resp::Protocol::Resp2;
  std::uint32_t space = 0;
  std::string name;

  /// Replies gather here, because what they must wait for is known only after their commands.
  Buffer replies;
  bool replies_show_data = false;
  bool is_closing = false;

  Step step;
  std::optional<Queued> queued;
  Blocker blocker{*this};
};

}  // namespace koine::redis
