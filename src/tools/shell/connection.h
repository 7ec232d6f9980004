#pragma once

#include <poll.h>

#include <deque>
#include <functional>
#include <map>
#include <optional>

#include "tools/client/socket.h"
#include "tools/shell/outcome.h"
#include "wire/bmq/control.h"
#include "wire/bmq/event.h"

namespace koine::shell {

inline constexpr Duration connect_timeout = std::chrono::seconds(5);

/// One TCP connection to a broker: negotiation, requests and heartbeats. It never blocks, and its
/// callbacks must not destroy it.
class Connection {
 public:
  using Answer = std::function<void(const Outcome&, const bmq::Control::Body&)>;

  struct Hooks {
    std::function<void()> on_negotiated;
    /// A PUSH or an ACK. False if it is malformed.
    std::function<bool(const bmq::Event&)> on_data;
  };

  /// `timeout` is how long a request may go unanswered.
  Connection(client::Dialer dialer, const bmq::ClientIdentity& identity, Duration timeout,
             Hooks hooks);

  /// Call `advance` when these events come, or at the deadline.
  [[nodiscard]] pollfd interest() const;
  [[nodiscard]] Instant deadline() const;

  /// Reads and writes what it can. A failure ends the connection: call `abandon` with it.
  [[nodiscard]] Outcome advance();

  /// Fails each unanswered request.
  void abandon(const Outcome& why);

  void request(bmq::Control::Body body, Answer answer);
  /// Sends a heartbeat request, which Koine answers in order with all else that it sends.
  void ping(Done done);
  [[nodiscard]] bool awaits_answers() const { return !requests_.empty(); }

  /// Whole events may be appended.
  [[nodiscard]] Buffer& output() { return output_; }

 private:
  struct Request {
    Instant deadline;
    Answer answer;
  };

  Outcome exchange();
  Outcome handle(const bmq::Event& event);
  Outcome accept_negotiation(const bmq::Event& event);
  Outcome check_deadlines(Instant now);

  client::Dialer dialer_;
  std::optional<client::Socket> socket_;
  Duration timeout_;
  Hooks hooks_;
  Buffer input_;
  Buffer output_;
  bool negotiated_ = false;
  std::map<std::int32_t, Request> requests_;
  /// Oldest first.
  std::deque<Done> pings_;
  std::int32_t last_request_id_ = 0;
  /// When negotiation must be over, and after that when the broker's silence is next counted.
  Instant next_check_;
  int silent_intervals_ = 0;
};

}  // namespace koine::shell
