#pragma once

#include "doors/redis/arguments.h"
#include "doors/redis/command.h"
#include "doors/redis/session.h"
#include "wire/resp/reply.h"

namespace koine::redis {

struct AnyKey {
  /// Null unless the key space holds it.
  const keys::Entry* entry = nullptr;
  bool is_list = false;
  std::optional<WallTime> expiry;

  [[nodiscard]] bool exists() const { return entry != nullptr || is_list; }
};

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
  [[nodiscard]] Hub& hub() const { return *session_.hub; }
  [[nodiscard]] WallTime now() const { return session_.handle->wall_time(); }

  [[nodiscard]] ListHandle& lists() { return *session_.lists; }
  [[nodiscard]] KeyHandle& keys() { return *session_.keys; }
  /// These two are in the selected space.
  [[nodiscard]] ListKey list_key(ByteView name) const { return {session_.space, name}; }
  [[nodiscard]] keys::Key key(ByteView name) const { return {session_.space, name}; }

  /// Refuses a name that the key space holds, or that is too long for any key.
  Outcome expect_list(ByteView name);
  /// Null if the key space does not hold it. Needs the rights that the command's flags imply.
  [[nodiscard]] Parsed<const keys::Entry*> find_entry(ByteView name);
  /// The same, for a key that may also be a list.
  [[nodiscard]] Parsed<AnyKey> find_any(ByteView name);
  /// The same, and refuses a key of another type.
  template <typename T>
  [[nodiscard]] Parsed<const T*> find(ByteView name) {
    const auto entry = find_entry(name);
    KOINE_TRY(entry);
    return typed<T>(name, *entry);
  }
  /// For a key that a command which writes only reads.
  template <typename T>
  [[nodiscard]] Parsed<const T*> find_source(ByteView name) {
    const auto entry = keys().find(key(name), Right::Read);
    if (!entry) return Refusal(entry.error());
    return typed<T>(name, *entry);
  }
  /// Requires: the effect fits what was found.
  Outcome change(ByteView name, keys::Effect effect);
  /// Frees a name, whatever it holds, for a new value.
  Outcome make_way(ByteView name);
  /// Refuses as `make_way` would.
  Outcome check_way(ByteView name);
  /// Once the client's command has ended, those that are blocked on this key are run again.
  void signal(ByteView name) const { hub().key_waits.signal(session_.space, name); }
  [[nodiscard]] std::size_t string_size_max() const {
    return std::min(session_.gate.limits().message_size, keys::Value::string_size_max);
  }

  /// For work that grows with the data.
  [[nodiscard]] Millis time_max() const { return session_.gate.limits().script_time; }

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
  /// The same, for a command that will pop at `end` of one of these lists.
  Outcome block_on_lists(Arguments names, ListEnd end, Millis timeout);
  [[nodiscard]] bool has_blocked() const { return has_blocked_; }

 private:
  template <typename T>
  Parsed<const T*> typed(ByteView name, const keys::Entry* entry) {
    const T* value = entry != nullptr ? entry->value.as<T>() : nullptr;
    if (value == nullptr && (entry != nullptr || lists().exists(list_key(name)))) {
      return wrong_type();
    }
    return value;
  }

  Session& session_;
  const Command& command_;
  const Arguments arguments_;
  resp::Reply& reply_;
  const Origin origin_;
  bool has_blocked_ = false;
};

}  // namespace koine::redis
