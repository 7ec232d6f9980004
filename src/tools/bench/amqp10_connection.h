#pragma once

#include <poll.h>

#include <functional>

#include "tools/bench/options.h"
#include "tools/client/socket.h"
#include "wire/amqp10/composites.h"
#include "wire/amqp10/frame.h"

namespace koine::bench {

/// A client's AMQP 1.0 connection with one session and one link. `open` and `close` block.
class Amqp10Connection {
 public:
  static constexpr std::uint32_t window = 1U << 30;
  using OnFrame = std::function<Result<void>(const amqp10::Frame&)>;

  /// Attaches a link to the queue, and leaves what follows the broker's answer to be read.
  static Result<Amqp10Connection> open(const Options& options, std::string_view queue,
                                       bool receives);
  Result<void> close();

  template <amqp10::Composite T>
  void send(const T& performative) {
    amqp10::write_frame(output_, 0, performative);
  }
  [[nodiscard]] Buffer& output() { return output_; }
  [[nodiscard]] bool has_output() const { return !output_.empty(); }
  Result<void> flush() { return socket_.send(output_); }
  [[nodiscard]] pollfd interest() const;

  /// Reads the socket once, and then does `take_frames`.
  Result<void> receive(const OnFrame& on_frame);
  /// Passes on each whole frame that has come. One that ends the link is a failure.
  Result<void> take_frames(const OnFrame& on_frame);

  /// As the broker began its session.
  [[nodiscard]] const amqp10::Begin& begun() const { return begun_; }
  [[nodiscard]] std::uint32_t initial_delivery_count() const { return initial_delivery_count_; }
  /// This protocol pauses a publisher by its credit alone, and gives no reason.
  [[nodiscard]] std::optional<std::string> blocked() const { return std::nullopt; }

 private:
  Amqp10Connection(client::Socket socket, Duration timeout)
      : socket_(std::move(socket)), timeout_(timeout) {}

  Result<void> log_in(const Url& url);
  Result<void> await_input();
  Result<void> await_header(ByteView header);
  template <amqp10::Composite T>
  Result<T> await();

  client::Socket socket_;
  Duration timeout_;
  Buffer input_;
  Buffer output_;
  amqp10::Begin begun_;
  std::uint32_t initial_delivery_count_ = 0;
};

}  // namespace koine::bench
