#pragma once

#include "tools/bench/amqp10_connection.h"
#include "tools/bench/publisher.h"

namespace koine::bench {

/// Sends each message as one transfer, within the link's credit and the session's window.
class Amqp10Publisher final : public PublisherOver<Amqp10Connection> {
 public:
  using PublisherOver::PublisherOver;

  /// Takes the credit that came with the link.
  Result<void> prepare() override;
  Result<void> on_readable() override;
  Result<void> close() override { return connection().close(); }

 private:
  void write_batch() override;
  [[nodiscard]] std::uint64_t credit() const override;
  Result<void> on_frame(const amqp10::Frame& frame);

  /// Encoded, and complete but for its stamp.
  std::string message_;
  // How far the credit and the window reach.
  std::uint32_t credit_end_ = 0;
  std::uint32_t window_end_ = 0;
};

}  // namespace koine::bench
