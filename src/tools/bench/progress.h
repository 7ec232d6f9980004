#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/time.h"
#include "tools/bench/options.h"
#include "tools/bench/tally.h"

namespace koine::bench {

/// Tells on standard error how a run is going, a line a second, unless it is to be quiet.
class Progress {
 public:
  explicit Progress(const Options& options) : quiet_(options.quiet) {}

  /// Names a step that may take a while.
  void announce(std::string_view step) const;

  void start(Instant now) { started_at_ = shown_at_ = now; }

  [[nodiscard]] Instant due() const { return quiet_ ? never : shown_at_ + std::chrono::seconds(1); }

  /// `blocked` is the broker's reason, if it is refusing publishes.
  void show(Instant now, const Tally& tally, const std::optional<std::string>& blocked);

 private:
  bool quiet_;
  Instant started_at_;
  Instant shown_at_;
  std::uint64_t published_ = 0;
  std::uint64_t confirmed_ = 0;
  std::uint64_t delivered_ = 0;
};

}  // namespace koine::bench
