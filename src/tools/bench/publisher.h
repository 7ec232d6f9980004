#pragma once

#include <cstdint>
#include <vector>

#include "tools/bench/confirm_window.h"
#include "tools/bench/connection.h"
#include "tools/bench/publish_frames.h"
#include "tools/bench/schedule.h"
#include "tools/bench/tally.h"

namespace koine::bench {

/// One publishing connection. What it is given by reference must outlive it.
class Publisher {
 public:
  Publisher(Connection connection, std::uint32_t index, const Options& options,
            const PublishFrames& frames, Tally& tally);

  /// Turns confirms on, if they are wanted. Blocks.
  Result<void> prepare();

  void start(Instant now) { schedule_ = Schedule(*options_, index_, now); }

  /// Writes one batch of the messages that are due and fit the window, `count_max` at most.
  Result<void> publish(Instant now, std::uint64_t count_max);

  /// Reads confirms.
  Result<void> on_readable();

  /// When `publish` has work, unless only the broker can give it some. `may_publish` is false
  /// while the backlog is full.
  [[nodiscard]] Instant wake_at(Instant now, bool may_publish) const;

  /// Whether something is not yet written, or not yet confirmed.
  [[nodiscard]] bool awaits_broker() const { return connection_.has_output() || !window_.empty(); }
  [[nodiscard]] bool is_done(Instant now) const {
    return schedule_.is_over(now) && !awaits_broker();
  }

  [[nodiscard]] pollfd interest() const { return connection_.interest(); }
  [[nodiscard]] Connection& connection() { return connection_; }
  [[nodiscard]] const Connection& connection() const { return connection_; }

 private:
  /// The output holds at most this and one message more.
  static constexpr std::size_t batch_size_max = 128 * kibibyte;

  void fill_batch(Instant now, std::uint64_t count_max);
  const PublishFrames::Target& next_target();
  Result<void> on_frame(const amqp09::Frame& frame, Instant now);
  [[nodiscard]] bool wants_confirms() const { return options_->confirms != 0; }

  Connection connection_;
  std::uint32_t index_;
  const Options* options_;
  const PublishFrames* frames_;
  Tally* tally_;
  Schedule schedule_;
  ConfirmWindow window_;
  std::vector<std::uint64_t> next_sequences_;
  std::size_t next_target_ = 0;
  std::uint64_t sent_since_kept_ = 0;
};

}  // namespace koine::bench
