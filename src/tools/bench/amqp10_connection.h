#pragma once

#include <functional>

#include "tools/bench/link.h"
#include "tools/bench/options.h"
#include "wire/amqp10/composites.h"
#include "wire/amqp10/frame.h"

namespace koine::bench {

/// A client's AMQP 1.0 connection with one session and one link. `open` and `close` block.
class Amqp10Connection final : public Link {
 public:
  static constexpr std::uint32_t window = 1U << 30;
  using OnFrame = std::function<Result<void>(const amqp10::Frame&)>;

  using Link::Link;

  /// Attaches a link to the queue, and leaves what follows the broker's answer to be read.
  static Result<Amqp10Connection> open(const Url& url, const Options& options,
                                       std::string_view queue, bool receives);
  Result<void> close();

  template <amqp10::Composite T>
  void send(const T& performative) {
    amqp10::write_frame(output_, 0, performative);
  }

  /// Reads the socket once, and then does `take_frames`.
  Result<void> read(const OnFrame& on_frame);
  /// Passes on each whole frame that has come. One that ends the link is a failure.
  Result<void> take_frames(const OnFrame& on_frame);

  /// As the broker began its session.
  [[nodiscard]] const amqp10::Begin& begun() const { return begun_; }
  [[nodiscard]] std::uint32_t initial_delivery_count() const { return initial_delivery_count_; }

 private:
  Result<void> log_in(const Url& url);
  Result<void> await_header(ByteView header);
  template <amqp10::Composite T>
  Result<T> await();

  amqp10::Begin begun_;
  std::uint32_t initial_delivery_count_ = 0;
};

}  // namespace koine::bench
