#pragma once

#include "access/log_handle.h"
#include "doors/kafka/refusal.h"
#include "wire/kafka/record_batch.h"

namespace koine::kafka {

/// What one idempotent producer last wrote to one partition. It is a note of the queue, which is
/// written in the same atomic batch as the records.
class ProducerHistory {
 public:
  /// As many as a producer may have in flight.
  static constexpr std::size_t batches_kept = 5;
  /// Kafka's `producer.id.expiration.ms`.
  static constexpr Millis lifetime = std::chrono::hours(24);

  /// Requires: `log` outlives this.
  ProducerHistory(LogHandle& log, std::uint32_t partition, const Batch& batch);

  /// The offset that the batch got before, if it is a repeat. Fails if it is out of order.
  [[nodiscard]] Handled<std::optional<Offset>> check() const;
  /// Remembers the batch, and forgets a few producers that have long been silent.
  Answer<void> add(Offset offset, WallTime now);

 private:
  struct Written {
    std::int32_t first_sequence = 0;
    std::int32_t count = 0;
    Offset offset = 0;
  };

  void forget_silent_neighbours(WallTime now);

  LogHandle& log_;
  const std::string note_name_;
  const std::int16_t epoch_;
  const Written batch_;
  std::int16_t known_epoch_ = 0;
  /// The oldest first.
  std::vector<Written> written_;
};

}  // namespace koine::kafka
