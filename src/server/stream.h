#pragma once

#include <functional>
#include <span>
#include <string>

#include "base/bytes.h"
#include "base/endpoint.h"

namespace koine {

/// A connected socket that never blocks. Destroying it closes it and drops its callbacks.
class Stream {
 public:
  struct Transfer {
    /// 0 if it would have blocked, or has ended.
    std::size_t count = 0;
    /// This direction is closed or broken.
    bool ended = false;
  };

  virtual ~Stream() = default;

  [[nodiscard]] virtual std::string peer() const = 0;
  [[nodiscard]] virtual Endpoint own_end() const = 0;
  [[nodiscard]] virtual bool is_encrypted() const { return false; }
  virtual Transfer read(std::span<char> into) = 0;
  virtual Transfer write(ByteView bytes) = 0;
  virtual void end_output() = 0;
  /// Whether the other side has closed, although what it sent may still be unread.
  [[nodiscard]] virtual bool has_hung_up() = 0;

  /// Each calls back once, from the loop. Requires: no earlier wait of the same kind is pending.
  virtual void when_readable(std::function<void()> ready) = 0;
  virtual void when_writable(std::function<void()> ready) = 0;
};

}  // namespace koine
