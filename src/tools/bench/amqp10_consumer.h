#pragma once

#include "tools/bench/amqp10_connection.h"
#include "tools/bench/delivery_checker.h"
#include "tools/bench/tally.h"

namespace koine::bench {

/// Does what `Consumer` does, over AMQP 1.0 and from one queue. Its credit is the prefetch, and is
/// given again when half is used.
class Amqp10Consumer {
 public:
  /// Its first credit stays in the output until the run starts.
  Amqp10Consumer(Amqp10Connection connection, std::uint32_t index, const Options& options,
                 const Payload& payload, DeliveryChecker& checker, Tally& tally);

  Result<void> on_readable();

  [[nodiscard]] pollfd interest() const { return connection_.interest(); }
  [[nodiscard]] Amqp10Connection& connection() { return connection_; }

 private:
  Result<void> on_frame(const amqp10::Frame& frame, Instant now);
  void acknowledge();
  void give_credit();

  Amqp10Connection connection_;
  std::uint32_t index_;
  const Options* options_;
  const Payload* payload_;
  DeliveryChecker* checker_;
  Tally* tally_;
  std::uint32_t received_ = 0;
  std::uint32_t credit_ = 0;
  std::uint32_t last_id_ = 0;
  std::uint32_t unacknowledged_ = 0;
};

}  // namespace koine::bench
