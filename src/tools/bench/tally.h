#pragma once

#include <cstdint>

#include "tools/client/histogram.h"

namespace koine::bench {

/// What all publishers and consumers have done so far.
struct Tally {
  std::uint64_t published = 0;
  /// Deliveries that must come in all, those that have come included.
  std::uint64_t expected = 0;
  std::uint64_t delivered = 0;
  client::Histogram confirm_latency;
  /// Empty if another run published, because its clock may not be ours.
  client::Histogram delivery_latency;

  [[nodiscard]] std::uint64_t confirmed() const { return confirm_latency.count(); }
  [[nodiscard]] std::uint64_t owed() const { return expected - delivered; }
};

}  // namespace koine::bench
