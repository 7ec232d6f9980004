#pragma once

#include <utility>

#include "base/buffer.h"
#include "base/result.h"
#include "base/time.h"
#include "tools/bench/url.h"

namespace koine::bench {

/// A connected, non-blocking TCP socket.
class Socket {
 public:
  /// Tries each address of the URL's host, for at most `timeout` each.
  static Result<Socket> connect(const Url& url, Duration timeout);

  Socket(Socket&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  Socket& operator=(Socket&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;
  ~Socket();

  [[nodiscard]] int descriptor() const { return descriptor_; }

  /// Consumes from `output` what the kernel takes now.
  Result<void> send(Buffer& output) const;

  /// Appends to `input` what has come, up to `size_max` bytes. The end of the stream is a failure.
  Result<void> receive(Buffer& input, std::size_t size_max) const;

  /// Waits for one of `poll`'s events, or an error. False if `deadline` comes first.
  [[nodiscard]] Result<bool> wait(short events, Instant deadline) const;

 private:
  explicit Socket(int descriptor) : descriptor_(descriptor) {}

  /// The error number that a started `connect` ends with, or 0.
  [[nodiscard]] Result<int> await_connected(Instant deadline) const;

  int descriptor_;
};

}  // namespace koine::bench
