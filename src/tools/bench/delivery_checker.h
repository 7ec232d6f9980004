#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/result.h"
#include "tools/bench/arrivals.h"
#include "tools/bench/payload.h"

namespace koine::bench {

/// Checks what a queue promises: each message comes exactly once, and each consumer sees the
/// messages of one publisher in the order in which they were sent.
class DeliveryChecker {
 public:
  DeliveryChecker(std::vector<std::string> queues, std::size_t publishers, std::size_t consumers);

  /// Requires: `consumer` and `queue` are in range. A gap is no failure yet: another consumer may
  /// hold the message.
  Result<void> record(std::size_t consumer, std::size_t queue, const Stamp& stamp) {
    if (stamp.publisher >= publishers_) return unknown_publisher(queue, stamp);
    const std::size_t stream = (queue * publishers_) + stamp.publisher;
    switch (arrivals_[stream].add(stamp.sequence)) {
      case Arrivals::Outcome::New: break;
      case Arrivals::Outcome::Repeated: return duplicate(stream, stamp.sequence);
      case Arrivals::Outcome::TooFarAhead: return loss(stream);
    }
    std::uint64_t& next_min = next_min_[(stream * consumers_) + consumer];
    if (stamp.sequence < next_min) return disorder(stream, stamp.sequence, next_min - 1);
    next_min = stamp.sequence + 1;
    return {};
  }

  /// For when no more will come: fails if a message is missing and a later one came.
  Result<void> check_no_gaps() const;

 private:
  [[nodiscard]] Failure unknown_publisher(std::size_t queue, const Stamp& stamp) const;
  [[nodiscard]] Failure duplicate(std::size_t stream, std::uint64_t sequence) const;
  [[nodiscard]] Failure disorder(std::size_t stream, std::uint64_t sequence,
                                 std::uint64_t overtaker) const;
  [[nodiscard]] Failure loss(std::size_t stream) const;
  [[nodiscard]] std::string describe(std::size_t stream, std::uint64_t sequence) const;

  std::vector<std::string> queues_;
  std::size_t publishers_;
  std::size_t consumers_;
  /// By stream: the messages of one publisher in one queue.
  std::vector<Arrivals> arrivals_;
  /// By stream and consumer: the lowest sequence that would be in order.
  std::vector<std::uint64_t> next_min_;
};

}  // namespace koine::bench
