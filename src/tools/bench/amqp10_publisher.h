#pragma once

#include "tools/bench/amqp10_connection.h"
#include "tools/bench/confirm_window.h"
#include "tools/bench/payload.h"
#include "tools/bench/schedule.h"
#include "tools/bench/tally.h"

namespace koine::bench {

/// Does what `Publisher` does, over AMQP 1.0 and to one queue.
class Amqp10Publisher {
 public:
  Amqp10Publisher(Amqp10Connection connection, std::uint32_t index, const Options& options,
                  const Payload& payload, Tally& tally);

  /// Takes the credit that came with the link.
  Result<void> prepare();
  void start(Instant now) { schedule_ = Schedule(*options_, index_, now); }
  Result<void> publish(Instant now, std::uint64_t count_max);
  Result<void> on_readable();
  [[nodiscard]] Instant wake_at(Instant now, bool may_publish) const;
  [[nodiscard]] bool awaits_broker() const {
    return connection_.has_output() || !window_.empty() || room() == 0;
  }
  [[nodiscard]] bool is_done(Instant now) const {
    return schedule_.is_over(now) && !connection_.has_output() && window_.empty();
  }

  [[nodiscard]] pollfd interest() const { return connection_.interest(); }
  [[nodiscard]] Amqp10Connection& connection() { return connection_; }
  [[nodiscard]] const Amqp10Connection& connection() const { return connection_; }

 private:
  static constexpr std::size_t batch_size_max = 128 * kibibyte;

  [[nodiscard]] std::uint64_t room() const;
  void write_message(Instant due);
  Result<void> on_frame(const amqp10::Frame& frame);

  Amqp10Connection connection_;
  std::uint32_t index_;
  const Options* options_;
  Tally* tally_;
  /// Encoded, and complete but for its stamp.
  std::string message_;
  Schedule schedule_;
  ConfirmWindow window_;
  std::uint64_t sent_ = 0;
  // How far the link's credit and the session's window reach. Each message is one frame.
  std::uint32_t credit_end_ = 0;
  std::uint32_t window_end_;
};

}  // namespace koine::bench
