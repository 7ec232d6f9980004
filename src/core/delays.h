#pragma once

#include "core/publisher.h"

namespace koine {

/// Routes delayed messages as they fall due, in order. Only then do they take offsets in a queue.
class Delays {
 public:
  Delays(const Context& context, Publisher& publisher) : context_(context), publisher_(publisher) {}

  /// Routes a bounded number.
  void advance();
  [[nodiscard]] Instant deadline() const;

 private:
  /// False if it must wait for the disk.
  bool route(const record::Delayed& delayed);
  [[nodiscard]] bool awaits_disk() const;
  void read_ahead();
  [[nodiscard]] MessageIndex& index() const;

  const Context& context_;
  Publisher& publisher_;
  /// While it waits for the disk, it is woken by that, or at this time.
  Instant retry_at_;
  std::uint64_t disk_progress_ = 0;
  bool loading_ = false;
  Buffer copy_;
};

}  // namespace koine
