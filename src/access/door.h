#pragma once

#include <cstddef>

#include "base/bytes.h"

namespace koine {

/// One connection's state machine. It writes to its `Link`, and is destroyed when either side
/// closes, which releases all that the client held.
class Door {
 public:
  struct Progress {
    /// The bytes that the door is done with. The rest are offered again, with any that follow.
    std::size_t consumed = 0;
    /// The door stopped at a request that must wait, because the host was `Busy` or its disk full,
    /// or the link congested. `receive` is called again, new input or not, when that may have
    /// changed.
    bool stalled = false;
    /// The door is in a long poll or a blocking pop, and takes no more requests until it ends. The
    /// socket is still read, so that a hang-up destroys the door at once. What is left unconsumed
    /// is bounded for the door, and is offered again after the next `on_wake`.
    bool waiting = false;
  };

  virtual ~Door() = default;

  /// `input` may hold any bytes at all. The door bounds how much it leaves unconsumed.
  virtual Progress receive(ByteView input) = 0;
  /// Follows `Link::wake`, and the time set by `Link::wake_at` or `Link::wake_after`.
  virtual void on_wake() {}
  /// The broker is stopping: the door's last chance to tell its client.
  virtual void on_shutdown() = 0;
};

}  // namespace koine
