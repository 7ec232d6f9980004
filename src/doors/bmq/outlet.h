#pragma once

#include <vector>

#include "access/host_handle.h"
#include "wire/bmq/control.h"
#include "wire/bmq/data.h"
#include "wire/bmq/receipts.h"

namespace koine::bmq {

inline constexpr Millis heartbeat_interval = std::chrono::seconds(3);
inline constexpr int missed_heartbeats_max = 10;

/// How one client speaks, as its identity tells.
struct Dialect {
  Encoding encoding{};
  PropertyStyle style{};
  bool makes_guids = false;
  bool answers_heartbeats = false;
};

/// Writes all that the broker says to one client after the negotiation.
class Outlet {
 public:
  Outlet(Link& link, HostHandle& handle, Dialect dialect)
      : link_(link), handle_(handle), dialect_(dialect), last_contact_(handle.wall_time()) {}

  [[nodiscard]] const Dialect& dialect() const { return dialect_; }

  /// It waits for `flush_acks`, so that many share an event.
  void add_ack(const Ack& ack);
  void flush_acks();
  void reply(const Control& control);
  /// `push` has all but the content.
  void send(Push push, const Delivery& delivery);
  /// The client has shown that it lives.
  void note_input() { last_contact_ = handle_.wall_time(); }

 private:
  /// The body may then be held by `unwrapped`.
  void add_content(Push& push, const Delivery& delivery, std::string& unwrapped);

  Link& link_;
  HostHandle& handle_;
  const Dialect dialect_;
  std::vector<Ack> acks_;
  Buffer properties_;
  /// When the client last sent something, or was asked to.
  WallTime last_contact_;
};

}  // namespace koine::bmq
