#pragma once

#include <cstdint>

#include "tools/bench/connection.h"
#include "tools/bench/delivery_checker.h"
#include "tools/bench/layout.h"
#include "tools/bench/tally.h"

namespace koine::bench {

/// One connection that consumes from every queue of the run, and checks what comes.
/// What it is given by reference must outlive it.
class Consumer {
 public:
  Consumer(Connection connection, std::uint32_t index, const Options& options,
           const Payload& payload, DeliveryChecker& checker, Tally& tally);

  /// Blocks. If the queues are to be drained, the requests stay in the output until the run
  /// starts, so that no delivery comes before the clock does.
  Result<void> subscribe(const Layout& layout);

  /// Reads deliveries and acknowledges them all, in as few frames as `ack_every` allows.
  Result<void> on_readable();

  [[nodiscard]] pollfd interest() const { return connection_.interest(output_size_max); }
  [[nodiscard]] Connection& connection() { return connection_; }

 private:
  /// Reading pauses while this many bytes of acknowledgements are unsent.
  static constexpr std::size_t output_size_max = mebibyte;

  Result<void> on_frame(const amqp09::Frame& frame, Instant now);
  Result<void> on_method(const amqp09::Frame& frame);
  Result<void> on_header(const amqp09::Frame& frame);
  Result<void> on_body(ByteView piece, Instant now);
  Result<void> on_message(ByteView body, Instant now);
  void acknowledge();

  Connection connection_;
  std::uint32_t index_;
  const Options* options_;
  const Payload* payload_;
  DeliveryChecker* checker_;
  Tally* tally_;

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
