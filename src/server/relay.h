#pragma once

#include "access/door.h"
#include "access/link.h"
#include "server/whereabouts.h"

namespace koine {

/// Passes a client's bytes to another broker, and that broker's back, and reads none of them.
/// Either side's end is the other's.
class Relay {
 public:
  /// `opening` goes first. Requires: `link` outlives this.
  Relay(Link& link, const Whereabouts& whereabouts, const Endpoint& to, Buffer opening);
  Relay(const Relay&) = delete;
  Relay& operator=(const Relay&) = delete;
  ~Relay() { link_.on_drained(nullptr); }

  Door::Progress send(ByteView input);
  void end_input();
  /// Call it when the link is woken.
  void go_on();

  /// Whether anything may have reached the other broker.
  [[nodiscard]] bool has_sent() const { return has_sent_; }
  /// Whether anything has come from the other broker.
  [[nodiscard]] bool is_answered() const { return is_answered_; }
  [[nodiscard]] bool has_ended() const { return has_ended_; }

 private:
  /// Gives how much was taken.
  std::size_t write(ByteView bytes);

  Link& link_;
  Buffer opening_;
  /// Null until it is connected.
  std::unique_ptr<Stream> stream_;
  bool is_readable_ = true;
  bool is_writable_ = true;
  bool has_sent_ = false;
  bool has_input_ended_ = false;
  bool has_output_ended_ = false;
  bool is_answered_ = false;
  bool has_ended_ = false;
  /// The attempt to connect may outlive this.
  std::shared_ptr<Relay*> self_ = std::make_shared<Relay*>(this);
};

}  // namespace koine
