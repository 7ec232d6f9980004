#pragma once

#include "access/log_handle.h"

// The core knows when messages arrived, and clients ask by their producers' timestamps. A queue
// therefore remembers how far any timestamp has been ahead of its arrival. Times are milliseconds.

namespace koine {

/// How far ahead a timestamp may be without having been noted.
inline constexpr Millis assumed_timestamp_lead{1000};

/// Call it with the latest timestamp among the messages that are about to be appended.
Answer<void> note_timestamp(LogHandle& log, std::int64_t timestamp, WallTime now);

/// Finds the first message of a partition whose timestamp is at least some time, in slices.
class TimeSearch {
 public:
  struct Found {
    /// The partition's end if there is no such message.
    Offset offset = 0;
    std::optional<std::int64_t> timestamp;
  };
  using TimestampOf = std::function<std::int64_t(const Delivery&)>;

  /// Requires: `link` outlives this.
  explicit TimeSearch(Link& link) : link_(link) {}

  /// After nothing, stall, and then ask the same again. Adds the bytes that it read to `effort`.
  std::optional<Found> go_on(LogHandle& log, std::uint32_t partition, std::int64_t time,
                             WallTime now, const TimestampOf& timestamp_of, std::size_t& effort);
  /// Gives up the search that was under way.
  void reset() { searched_to_.reset(); }

 private:
  Link& link_;
  std::optional<Offset> searched_to_;
};

}  // namespace koine
