#pragma once

#include "core/publisher.h"
#include "core/topology.h"

namespace koine {

/// Moves doomed messages to their queue's dead-letter exchange, each in one batch with its removal.
/// One that cannot move yet, for a full queue or disk, stays doomed and is tried again.
class DeadLetters {
 public:
  DeadLetters(const Context& context, Publisher& publisher, Topology& topology)
      : context_(context), publisher_(publisher), topology_(topology) {}

  /// Moves a bounded number.
  void advance();
  [[nodiscard]] Instant deadline() const;

 private:
  enum class Outcome : std::uint8_t { Moved, Finished, AwaitsDisk, Refused };

  Outcome move_next(Lane& lane);
  /// False if a queue refused it.
  bool forward(const Lane& lane, Offset offset, ByteView stored, DeathReason reason);

  const Context& context_;
  Publisher& publisher_;
  Topology& topology_;
  List<Lane, WithDoomed> awaiting_disk_;
  std::uint64_t disk_progress_ = 0;
  Instant retry_at_;
  Buffer copy_;
};

}  // namespace koine
