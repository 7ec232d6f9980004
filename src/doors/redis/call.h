#pragma once

#include "doors/redis/arguments.h"
#include "doors/redis/command.h"
#include "doors/redis/session.h"
#include "wire/resp/reply.h"

namespace koine::redis {

/// One run of one command.
class Call {
 public:
  /// Only a command that comes straight from the client may stall or block.
  enum class Origin : std::uint8_t { Client, Transaction, Script };

  Call(Session& session, const Command& command, Arguments arguments, resp::Reply& reply,
       Origin origin)
      : session_(session),
        command_(command),
        arguments_(arguments),
        reply_(reply),
        origin_(origin) {}

  /// Word 0 is the command's name.
  [[nodiscard]] ByteView operator[](std::size_t index) const { return arguments_[index]; }
  [[nodiscard]] std::size_t size() const { return arguments_.size(); }
  /// The words from `first` on.
  [[nodiscard]] Arguments from(std::size_t first) const { return arguments_.subspan(first); }

  [[nodiscard]] const Command& command() const { return command_; }
  [[nodiscard]] Origin origin() const { return origin_; }
  [[nodiscard]] resp::Reply& reply() { return reply_; }
  [[nodiscard]] Session& session() { return session_; }
  [[nodiscard]] Hub& hub() { return *session_.hub; }
  [[nodiscard]] WallTime now() const { return session_.handle->wall_time(); }

  /// Whether it may return `Error::Busy`, having changed nothing, to be run again later.
  [[nodiscard]] bool may_stall() const {
    return origin_ == Origin::Client && !session_.blocker.is_blocked();
  }
  /// If not, a blocking command answers at once.
  [[nodiscard]] bool may_block() const { return origin_ == Origin::Client; }

  /// Writes no reply. The command is run again when one of these keys of the key space is
  /// signalled, and is answered with a null array after `timeout`. It is run with `request` if that
  /// is given. Requires: `may_block`.
  Outcome block_on_keys(Arguments names, Millis timeout, Arguments request = {});
  [[nodiscard]] bool has_blocked() const { return has_blocked_; }

 private:
  Session& session_;
  const Command& command_;
  const Arguments arguments_;
  resp::Reply& reply_;
  const Origin origin_;
  bool has_blocked_ = false;
};

}  // namespace koine::redis
