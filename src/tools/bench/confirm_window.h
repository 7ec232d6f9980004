#pragma once

#include <cstdint>
#include <vector>

#include "base/result.h"
#include "base/time.h"
#include "tools/client/histogram.h"

namespace koine::bench {

/// The publishes of one channel that await a confirm. Tags count from 1 and may be confirmed in
/// any order; the window slides as the oldest is.
class ConfirmWindow {
 public:
  explicit ConfirmWindow(std::size_t size);

  [[nodiscard]] std::uint64_t room() const { return size_ - (next_tag_ - oldest_tag_); }
  [[nodiscard]] bool empty() const { return next_tag_ == oldest_tag_; }

  /// Requires: there is room.
  void add(Instant sent_at) { slot(next_tag_++) = sent_at; }

  /// Records in `latency` how long each newly confirmed message took.
  Result<void> confirm(std::uint64_t tag, bool multiple, Instant now, client::Histogram& latency);

 private:
  Instant& slot(std::uint64_t tag) { return sent_at_[tag & (sent_at_.size() - 1)]; }

  std::size_t size_;
  std::uint64_t oldest_tag_ = 1;
  std::uint64_t next_tag_ = 1;
  /// A ring, sized to a power of two. `never` marks a tag that has been confirmed.
  std::vector<Instant> sent_at_;
};

}  // namespace koine::bench
