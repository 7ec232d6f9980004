#pragma once

#include <map>

#include "doors/amqp10/service_bus/receiver.h"

namespace koine::amqp10::service_bus {

class SessionReceiver;

/// The sessions that one connection has locked, by the entity's path and the session's id.
using SessionLocks = std::map<std::pair<std::string, std::string>, SessionReceiver*>;

/// Holds the lock of one session, and receives its messages. Their locks are the session's.
class SessionReceiver final : public Receiver {
 public:
  SessionReceiver(const Attaching& attaching, Entity entity, Pass pass, SessionLocks& locks);
  ~SessionReceiver() override;

  /// Locks that session and answers; or, with no id, waits for any that is free and has a message.
  Handled start(std::optional<std::string_view> id);
  /// Gives the lock's new end.
  WallTime renew();

  Handled on_wake() override;
  [[nodiscard]] std::optional<Settlement> on_parting(Parting parting) const override {
    // NOLINTNEXTLINE(bugprone-parent-virtual-call): they do not outlast the session's lock.
    return Outlet::on_parting(parting);
  }

 private:
  Answer<void> seek();
  Answer<void> lock(const std::string& id);

  [[nodiscard]] WallTime locked_until() const override { return locked_until_; }
  [[nodiscard]] Instant deadline() const override { return deadline_; }
  bool is_ready() override { return lock_ ? can_send() : !found_; }
  bool deliver(const Delivery& delivery) override;

  SessionLocks& locks_;
  const std::string address_;
  /// Those of the filter that it was asked with, as clients can read only their own form.
  const std::string filter_descriptors_;
  std::optional<SessionLocks::iterator> lock_;
  /// While it seeks: a session that was free a moment ago.
  std::optional<std::string> found_;
  /// Of the wait, and then of the lock.
  Instant deadline_;
  WallTime locked_until_;
};

/// The value of the source's session filter, which is null for any session, if it has one.
[[nodiscard]] std::optional<Item> session_filter_of(const Source& source);

}  // namespace koine::amqp10::service_bus
