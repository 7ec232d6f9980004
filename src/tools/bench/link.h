#pragma once

#include <poll.h>

#include <optional>
#include <string>

#include "tools/client/socket.h"

namespace koine::bench {

/// A socket with its input and output: what the connections of all protocols have in common.
class Link {
 public:
  /// `timeout` bounds each wait for the broker.
  Link(client::Socket socket, Duration timeout) : socket_(std::move(socket)), timeout_(timeout) {}
  Link(Link&&) = default;
  Link& operator=(Link&&) = default;
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;
  virtual ~Link() = default;

  [[nodiscard]] Buffer& output() { return output_; }
  [[nodiscard]] bool has_output() const { return !output_.empty(); }

  /// Writes as much of the output as the socket takes.
  virtual Result<void> flush() { return socket_.send(output_); }

  /// Reads the socket once.
  Result<void> receive(std::size_t size_max = 256 * kibibyte) {
    return socket_.receive(input_, size_max);
  }

  /// What to poll for. Input waits while the output is over `output_size_max`.
  [[nodiscard]] pollfd interest(std::size_t output_size_max = SIZE_MAX) const;

  /// The broker's reason, while it refuses to read publishes. Only AMQP 0-9-1 gives one.
  [[nodiscard]] const std::optional<std::string>& blocked() const { return blocked_; }

 protected:
  /// Writes, blocks until the socket is ready, and reads once.
  Result<void> await_input(Instant deadline);
  [[nodiscard]] Instant answer_due() const;

  /// At most one read and a part of one frame.
  Buffer input_;
  Buffer output_;
  std::optional<std::string> blocked_;

 private:
  client::Socket socket_;
  Duration timeout_;
};

}  // namespace koine::bench
