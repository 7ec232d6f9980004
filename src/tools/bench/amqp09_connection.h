#pragma once

#include <string>

#include "tools/bench/link.h"
#include "tools/bench/url.h"
#include "wire/amqp09/method_codec.h"

namespace koine::bench {

/// A client's AMQP 0-9-1 connection with one open channel and no heartbeats. `await`, `call` and
/// `close` block, for setting up; the rest never does, for the run itself.
class Amqp09Connection final : public Link {
 public:
  static constexpr std::uint16_t channel = 1;

  using Link::Link;

  /// `timeout` bounds the wait for each answer, now and later.
  static Result<Amqp09Connection> open(const Url& url, Duration timeout);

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

  Result<void> flush() override;

  /// Passes each whole frame that has come to `on_frame`, until that fails. Call it after each
  /// `receive`.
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

 private:
  Result<void> log_in(const Url& url);
  Result<amqp09::Frame> await_method(amqp09::MethodId id);
  Result<amqp09::Frame> await_frame(Instant deadline);
  [[nodiscard]] Failure last_words(Failure otherwise);
  [[nodiscard]] static Failure malformed_input();

  std::uint32_t frame_size_max_ = 128 * kibibyte;
  std::string broker_;
};

}  // namespace koine::bench
