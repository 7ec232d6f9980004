#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "access/gate.h"
#include "access/key_handle.h"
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
  /// What it has written cannot be undone, so it then gets this many times as long to finish.
  static constexpr int time_factor_once_written = 5;

  bool has_written = false;
  /// It has done more than push, so what it pushes next may have come out of another key.
  bool may_move = false;
  /// What the host had recorded for its next commit when it began.
  std::size_t uncommitted_size = 0;
  /// The size of the replies that its commands have had.
  std::size_t shown_size = 0;
};

/// A key as WATCH saw it.
struct Watched {
  std::unique_ptr<keys::KeySpace::Watch> in_key_space;
  ListVersion list_version{};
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
  /// Moves `pushes` into `replies`. Requires: no reply is half written.
  void take_pushes();
  /// Ends the connection from outside its own commands.
  void close();

  Gate& gate;
  Link& link;
  Commons& commons;
  Login login{link};
  const std::uint64_t id;

  /// These three are missing until it has logged in.
  std::unique_ptr<HostHandle> handle;
  std::optional<ListHandle> lists;
  std::optional<KeyHandle> keys;
  /// Null until it has first logged in. It never changes after that.
  Hub* hub = nullptr;

  resp::Protocol protocol = resp::Protocol::Resp2;
  std::uint32_t space = 0;
  std::string name;
  std::string library_name;
  std::string library_version;
  WallTime entered_at;
  WallTime last_heard_at;
  const Command* last_command = nullptr;

  /// Replies gather here, because what they must wait for is known only after their commands.
  Buffer replies;
  /// Published messages, which may come while a reply is half written.
  Buffer pushes;
  bool replies_show_data = false;
  bool is_closing = false;

  Step step;
  std::optional<Queued> queued;
  std::map<KeyWaits::Key, Watched> watched;
  Channels::Subscriptions subscriptions;
  Blocker blocker{*this};
};

}  // namespace koine::redis
