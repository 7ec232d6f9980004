#pragma once

#include <netdb.h>

#include <memory>
#include <optional>
#include <utility>

#include "base/buffer.h"
#include "base/result.h"
#include "base/time.h"
#include "tools/client/endpoint.h"

namespace koine::client {

/// A connected, non-blocking TCP socket.
class Socket {
 public:
  /// Tries each address of the host, for at most `timeout` each.
  static Result<Socket> connect(const Endpoint& endpoint, Duration timeout);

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
  friend class Dialer;

  explicit Socket(int descriptor) : descriptor_(descriptor) {}

  int descriptor_;
};

/// Connects without blocking, once the host's name has been looked up.
class Dialer {
 public:
  /// Will try each address of the host, for at most `timeout` each.
  static Result<Dialer> start(const Endpoint& endpoint, Duration timeout);

  /// Empty while an attempt is under way: call again when `descriptor()` is writable, or at
  /// `deadline()`.
  Result<std::optional<Socket>> advance();

  [[nodiscard]] int descriptor() const { return attempt_.descriptor(); }
  [[nodiscard]] Instant deadline() const { return deadline_; }

 private:
  Dialer(Endpoint endpoint, Duration timeout, addrinfo* addresses);

  /// The error number that the attempt has ended with, 0, or `EINPROGRESS`.
  [[nodiscard]] int outcome() const;

  Endpoint endpoint_;
  Duration timeout_;
  std::unique_ptr<addrinfo, void (*)(addrinfo*)> addresses_;
  const addrinfo* next_;
  Socket attempt_{-1};
  Instant deadline_;
};

}  // namespace koine::client
