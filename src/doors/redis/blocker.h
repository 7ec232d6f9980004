#pragma once

#include <list>
#include <memory>
#include <vector>

#include "access/list_handle.h"
#include "doors/redis/arguments.h"
#include "doors/redis/command.h"
#include "doors/redis/key_waits.h"

namespace koine::redis {

struct Session;

/// The command that a connection is blocked in. It is run again whenever what it waits for may have
/// come, until it answers or its time is up.
class Blocker final : public Waiter {
 public:
  /// How many keys one command may wait for.
  static constexpr std::size_t key_count_max = 10'000;

  explicit Blocker(Session& session) : session_(session) {}

  [[nodiscard]] bool is_blocked() const { return command_ != nullptr; }
  /// Whether the command has said what it waits for, so that it need not again.
  [[nodiscard]] bool is_in_line() const { return is_in_line_; }

  void await_key(ByteView name);
  Answer<void> await_list(ByteView name, ListEnd end);
  /// If it is blocked already, it keeps its request and its deadline. A `timeout` of 0 is for ever.
  void block(const Command& command, Arguments request, Millis timeout);
  /// Gives up all that it waits for, with no answer.
  void reset();

  void retry();
  void on_wake();
  /// Ends it as its time limit would, or with `error`.
  void give_up(std::string_view error = {});

 private:
  void on_turn() override { retry(); }
  void on_cancelled() override;
  void leave_lines();
  void finish();

  Session& session_;
  const Command* command_ = nullptr;
  SavedRequest request_;
  bool has_deadline_ = false;
  bool is_in_line_ = false;
  bool has_lost_a_queue_ = false;
  std::list<KeyWaits::Place> key_waits_;
  std::vector<std::unique_ptr<Subscription>> list_waits_;
};

}  // namespace koine::redis
