#pragma once

#include <poll.h>

#include <optional>
#include <string>

#include "base/buffer.h"
#include "base/result.h"
#include "tools/bench/url.h"
#include "tools/client/socket.h"
#include "wire/amqp09/method_codec.h"

namespace koine::bench {

/// A client's AMQP 0-9-1 connection with one open channel and no heartbeats. `await`, `call` and
/// `close` block, for setting up; the rest never does, for the run itself.
class Connection {
 public:
  static constexpr std::uint16_t channel = 1;

  /// `timeout` bounds the wait for each answer, now and later.
  static Result<Connection> open(const Url& url, Duration timeout);

  /// Closes politely, so that the broker has acted on all that was sent.
  Result<void> close();

  /// Adds a method to the output.
  template <typename Method>
  void send(const Method& method, std::uint16_t on_channel = channel) {
    amqp09::write_method(output_, on_channel, method);
  }

  /// Writes the output and waits for a reply, whose views last until the next read.
  template <typename Reply>
  Result<Reply> await() {
    const Result<amqp09::Frame> frame = await_method(Reply::id);
    if (!frame) return frame.error();
    if (const auto reply = amqp09::parse_method<Reply>(frame->payload)) return *reply;
    return unexpected(*frame);
  }

  template <typename Reply, typename Request>
  Result<Reply> call(const Request& request, std::uint16_t on_channel = channel) {
    send(request, on_channel);
    return await<Reply>();
  }

  [[nodiscard]] Buffer& output() { return output_; }
  [[nodiscard]] bool has_output() const { return !output_.empty(); }

  /// Writes as much of the output as the socket takes.
  Result<void> flush();

  /// What to poll for. Input waits while the output is over `output_size_max`.
  [[nodiscard]] pollfd interest(std::size_t output_size_max = SIZE_MAX) const;

  /// Reads the socket once. Requires: a call of `take_frames` before the next.
  Result<void> receive() { return socket_.receive(input_, read_size_max); }

  /// Passes each whole frame that has come to `on_frame`, until that fails.
  template <typename OnFrame>
  Result<void> take_frames(OnFrame on_frame) {
    ByteView rest = input_.view();
    while (true) {
      const auto parsed = amqp09::parse_frame(rest, frame_size_max_);
      const auto* const frame = std::get_if<amqp09::Frame>(&parsed);
      if (frame == nullptr) [[unlikely]] {
        if (std::holds_alternative<amqp09::Malformed>(parsed)) return malformed_input();
        input_.consume(input_.size() - rest.size());
        return {};
      }
      KOINE_TRY(on_frame(*frame));
      rest.remove_prefix(frame->size());
    }
  }

  /// Deals with a frame that the caller was not waiting for. Most are failures.
  Result<void> on_unrequested(const amqp09::Frame& frame);

  /// The failure for a frame that breaks the protocol.
  [[nodiscard]] static Failure unexpected(const amqp09::Frame& frame);

  [[nodiscard]] std::size_t frame_size_max() const { return frame_size_max_; }
  /// Product and version, as the broker gave them.
  [[nodiscard]] const std::string& broker() const { return broker_; }
  /// The broker's reason, while it refuses to read publishes.
  [[nodiscard]] const std::optional<std::string>& blocked() const { return blocked_; }

 private:
  static constexpr std::size_t read_size_max = 256 * kibibyte;

  Connection(client::Socket socket, Duration timeout)
      : socket_(std::move(socket)), timeout_(timeout) {}

  Result<void> log_in(const Url& url);
  Result<amqp09::Frame> await_method(amqp09::MethodId id);
  Result<amqp09::Frame> await_frame(Instant deadline);
  [[nodiscard]] Failure last_words(Failure otherwise);
  [[nodiscard]] static Failure malformed_input();

  client::Socket socket_;
  Duration timeout_;
  /// At most one read and a part of one frame.
  Buffer input_;
  Buffer output_;
  std::uint32_t frame_size_max_ = 128 * kibibyte;
  std::string broker_;
  std::optional<std::string> blocked_;
};

}  // namespace koine::bench
