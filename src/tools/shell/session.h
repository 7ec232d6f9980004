#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "tools/shell/connection.h"
#include "tools/shell/log.h"
#include "tools/shell/outbox.h"
#include "wire/bmq/receipts.h"

namespace koine::shell {

/// What libbmq is to bmqtool: queues that stay open while connections come and go. It works only
/// inside `turn`, and its callbacks must not call that.
class Session {
 public:
  enum class State : std::uint8_t { Stopped, Starting, Ready, Reconnecting, Stopping };

  /// Each may be left empty.
  struct Hooks {
    std::function<void(const Queue&, const bmq::Guid&, const bmq::Content&)> on_message;
    /// With the time since the message was posted.
    std::function<void(Duration)> on_stored;
    /// After the messages of a PUSH or an ACK, with their number.
    std::function<void(const bmq::Event&, std::size_t)> on_event;
    /// After all that one turn has read.
    std::function<void()> on_turn;
    /// The broker has taken back what this queue had not confirmed.
    std::function<void(const Queue&)> on_released;
  };

  Session(Endpoint broker, Duration timeout, Log& log, Hooks hooks)
      : broker_(std::move(broker)), timeout_(timeout), log_(log), hooks_(std::move(hooks)) {}

  void start(Done done);
  void stop(Done done);

  void open(const QueuePointer& queue, Done done);
  void configure(const QueuePointer& queue, const Reading& reading, Done done);
  void close(const QueuePointer& queue, Done done);

  /// Queues one event. Requires: it has a message.
  Outcome post(const Queue& queue, std::span<const Outgoing> messages);
  Outcome confirm(const Queue& queue, const bmq::Guid& guid);

  /// Is done once all that the broker sent before it read this request has come.
  void round_trip(Done done);

  /// Does what is due, waiting a moment at most and not past `until`. Says whether `watched`, a
  /// descriptor, is readable.
  bool turn(Instant until, int watched = -1);

  [[nodiscard]] State state() const { return state_; }
  /// In the order of their numbers.
  [[nodiscard]] const std::vector<QueuePointer>& queues() const { return queues_; }
  [[nodiscard]] QueuePointer find(const bmq::Uri& uri) const;
  [[nodiscard]] bool awaits_answers() const { return connection_ && connection_->awaits_answers(); }
  [[nodiscard]] bool has_output();
  /// Ready, and neither the socket nor the broker's ACKs lag far behind.
  [[nodiscard]] bool can_post();
  [[nodiscard]] std::size_t unacked() const { return outbox_.count(); }
  [[nodiscard]] std::uint64_t received() const { return received_; }
  /// Of all PUT events.
  [[nodiscard]] std::uint64_t posted_size() const { return posted_size_; }
  /// Fails if the broker has refused a post, or one may have been lost with a connection.
  Result<void> check_posts() const;

 private:
  // session.cpp
  void dial();
  void on_negotiated();
  void on_lost(const Outcome& why);
  void finish_stop();
  void restore();
  void report(std::string_view type, const Outcome& outcome = {});
  [[nodiscard]] Outcome require_ready() const;

  // session_queues.cpp
  void request(bmq::Control::Body body, Done done);
  void attach(const QueuePointer& queue, Done done);
  void subscribe(const QueuePointer& queue, const Reading& reading, Done done);
  void detach(const QueuePointer& queue, Done done);
  void forget(const QueuePointer& queue);

  // session_messages.cpp
  void ask_after_posts();
  void give_up_posts(std::uint64_t count);
  void write_confirms();
  bool on_push(const bmq::Event& event);
  bool on_acks(const bmq::Event& event);
  void on_ack(const bmq::Ack& ack, std::size_t number);

  Endpoint broker_;
  Duration timeout_;
  Log& log_;
  Hooks hooks_;

  State state_ = State::Stopped;
  std::optional<Connection> connection_;
  /// Of the `start` or `stop` that is under way.
  Done done_;
  /// A stop that is not over by then is forced.
  Instant stop_at_ = never;
  Instant dial_at_ = never;
  Duration dial_pause_{};

  std::vector<QueuePointer> queues_;
  /// By subscription id. Those that were replaced stay, since their messages may be on the way.
  std::map<std::uint32_t, QueuePointer> readers_;
  std::uint32_t last_subscription_id_ = 0;

  Outbox outbox_;
  std::vector<bmq::Confirm> confirms_;
  Decompressor decompressor_;
  std::uint64_t received_ = 0;
  std::uint64_t posted_size_ = 0;
  /// Posts that asked for no ACK, and that the broker is not yet known to have read.
  std::uint64_t posts_in_doubt_ = 0;
  bool is_asking_after_posts_ = false;
  std::uint64_t failed_posts_ = 0;
};

}  // namespace koine::shell
