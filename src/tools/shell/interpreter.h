#pragma once

#include <map>

#include "tools/shell/command.h"
#include "tools/shell/console.h"
#include "tools/shell/inbox.h"
#include "tools/shell/options.h"
#include "tools/shell/session.h"

namespace koine::shell {

/// Reads commands and carries them out.
class Interpreter {
 public:
  Interpreter(const Options& options, Log& log);

  /// Fails if the last `start` did, or if posted messages were not stored. A command's own error
  /// is only printed.
  Result<void> run(Console& console);

 private:
  using Operation = std::function<void(Done)>;

  // interpreter.cpp
  Result<void> execute(const Command& command);
  Result<void> help(const Command& command);
  void start(const Command& command);
  void stop(const Command& command);
  Result<void> open(const Command& command);
  Result<void> configure(const Command& command);
  Result<void> close(const Command& command);
  void perform(const Command& command, const Operation& operation, Done done);
  void perform_on_queue(std::string_view name, const Command& command, const QueuePointer& queue,
                        const Operation& operation);
  void print_result(std::string_view call, const Outcome& outcome);
  void await_connection();
  Result<QueuePointer> find_queue(const Command& command);
  [[nodiscard]] std::vector<std::string> open_uris() const;

  // interpreter_messages.cpp
  Result<void> post(const Command& command);
  Result<void> batch_post(const Command& command);
  Result<void> load_post(const Command& command);
  Result<void> send(const Queue& queue, std::span<const Outgoing> messages);
  Result<void> list(const Command& command);
  Result<void> confirm(const Command& command);
  Result<QueuePointer> find_writer(const Command& command);
  void receive_all();
  void flush();
  void on_message(const Queue& queue, const bmq::Guid& guid, const bmq::Content& content);
  void on_event(const bmq::Event& event, std::size_t count);
  void announce_events();

  const Options& options_;
  Log& log_;
  Session session_;
  /// By the numbers of their queues.
  std::map<std::uint32_t, Inbox> inboxes_;
  std::uint32_t last_queue_number_ = 0;
  Outcome started_;
  /// When a queue was last opened, configured or closed.
  Instant changed_at_;
  /// Messages by the type of their event: a burst gets one line, and `batch-post` none.
  std::map<std::string_view, std::size_t> unannounced_;
  bool in_batch_ = false;
};

}  // namespace koine::shell
