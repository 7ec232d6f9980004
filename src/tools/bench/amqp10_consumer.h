#pragma once

#include "tools/bench/amqp10_connection.h"
#include "tools/bench/consumer.h"

namespace koine::bench {

/// Its credit is the prefetch, and is given again when half is used.
class Amqp10Consumer final : public ConsumerOver<Amqp10Connection> {
 public:
  using ConsumerOver::ConsumerOver;

  Result<void> prepare() override;
  Result<void> on_readable() override;
  Result<void> close() override { return connection().close(); }

 private:
  Result<void> on_frame(const amqp10::Frame& frame, Instant now);
  void acknowledge();
  void give_credit();

  std::uint32_t credit_ = 0;
  std::uint32_t last_id_ = 0;
  std::uint32_t unacknowledged_ = 0;
};

}  // namespace koine::bench
