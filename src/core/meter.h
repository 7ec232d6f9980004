#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/time.h"

namespace koine {

/// What has become of messages since the broker started.
struct Tally {
  std::uint64_t published = 0;
  std::uint64_t delivered = 0;
  std::uint64_t redelivered = 0;
  std::uint64_t settled = 0;
  std::uint64_t failed = 0;
  std::uint64_t dead_lettered = 0;
  std::uint64_t dropped = 0;
  std::uint64_t refused = 0;
  std::uint64_t duplicates = 0;
  std::uint64_t invalid = 0;
  std::uint64_t redriven = 0;
};

/// Per second.
struct Rates {
  double published = 0;
  double delivered = 0;
  double settled = 0;
};

/// A tally that knows its rates over about the last ten seconds, with no timer.
class Meter {
 public:
  void add(std::uint64_t Tally::* kind, std::uint64_t count, Instant now) {
    if (now - newer_.time >= period) [[unlikely]]
      take_sample(now);
    tally_.*kind += count;
  }
  [[nodiscard]] const Tally& tally() const { return tally_; }
  [[nodiscard]] Rates rates(Instant now) const;

 private:
  static constexpr Duration period = std::chrono::seconds(5);

  struct Sample {
    Instant time{-2 * period};
    std::uint64_t published = 0;
    std::uint64_t delivered = 0;
    std::uint64_t settled = 0;
  };

  void take_sample(Instant now);

  Tally tally_;
  Sample older_;
  Sample newer_;
};

struct DoorCount {
  /// A `Party::door`.
  std::string_view door;
  std::uint64_t count = 0;
};
using DoorCounts = std::vector<DoorCount>;

inline void count_door(DoorCounts& counts, std::string_view door, std::uint64_t count = 1) {
  for (DoorCount& known : counts) {
    if (known.door.data() != door.data()) continue;
    known.count += count;
    return;
  }
  counts.push_back({door, count});
}

}  // namespace koine
