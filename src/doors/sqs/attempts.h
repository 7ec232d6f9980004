#pragma once

#include <deque>
#include <string>
#include <vector>

#include "base/string_map.h"
#include "core/types.h"

namespace koine::sqs {

/// The answers to recent receives that had a `ReceiveRequestAttemptId`, for a client that lost one.
class Attempts {
 public:
  static constexpr Millis lifetime = std::chrono::minutes(5);
  /// Past this the oldest are forgotten early, and their messages wait for their time to run out.
  static constexpr std::size_t size_max = 16 * mebibyte;

  struct Attempt {
    std::vector<LeaseToken> leases;
    std::string members;
    WallTime time;
  };

  /// Valid until the next `add`.
  [[nodiscard]] const Attempt* find(std::string_view key, WallTime now) const;
  void add(const std::string& key, Attempt attempt);
  /// Requires: each key ends in a space and the name of its host.
  void forget_host(std::string_view host);

 private:
  StringMap<Attempt> by_key_;
  /// Oldest first. A key that is used again keeps its place.
  std::deque<std::string> keys_;
  std::size_t size_ = 0;
};

}  // namespace koine::sqs
