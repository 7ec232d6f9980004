#pragma once

#include "sdk/amqp/session.h"

namespace koine::sdk::amqp {

/// The queues that a session has made sure of. Not to be called while a publish is unconfirmed.
class Queues {
 public:
  explicit Queues(Session& session) : session_(session) {}

  /// Makes a durable queue, unless there is one of that name, whatever its arguments.
  Outcome<void> declare(std::string_view queue);

  /// The queue to publish to, so that a message reaches `queue` no sooner than after `delay`.
  Outcome<std::string> entrance(std::string_view queue, Millis delay);

  /// For when one may have been deleted.
  void forget_all() { declared_.clear(); }

 private:
  Outcome<void> declare_holding(const std::string& name, std::string_view target, Millis hold);
  void remember(std::string_view queue);

  Session& session_;
  std::map<std::string, Instant, std::less<>> declared_;
};

}  // namespace koine::sdk::amqp
