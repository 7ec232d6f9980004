#pragma once

#include "tools/bench/amqp09_connection.h"
#include "tools/bench/consumer.h"

namespace koine::bench {

/// Consumes from every queue of the run.
class Amqp09Consumer final : public ConsumerOver<Amqp09Connection> {
 public:
  using ConsumerOver::ConsumerOver;

  Result<void> prepare() override;
  Result<void> on_readable() override;
  Result<void> close() override { return connection().close(); }

 private:
  Result<void> on_frame(const amqp09::Frame& frame, Instant now);
  Result<void> on_method(const amqp09::Frame& frame);
  Result<void> on_header(const amqp09::Frame& frame);
  Result<void> on_body(ByteView piece, Instant now);
  Result<void> on_message(ByteView body, Instant now);
  void acknowledge();

  amqp09::FrameType next_frame_ = amqp09::FrameType::Method;
  /// Of the delivery that is being read.
  std::uint32_t queue_ = 0;
  std::uint64_t delivery_tag_ = 0;
  /// The start of a body that spans frames: less than the message size.
  Buffer body_;

  std::uint64_t checked_tag_ = 0;
  std::uint32_t unacknowledged_ = 0;
};

}  // namespace koine::bench
