#pragma once

#include <string>
#include <vector>

#include "tools/shell/options.h"
#include "tools/shell/session.h"

namespace koine::shell {

struct Totals {
  std::uint64_t messages = 0;
  std::uint64_t payload_bytes = 0;
  std::uint64_t events = 0;
  std::uint64_t event_bytes = 0;
};

/// Nanoseconds, as the start of a payload carries them.
[[nodiscard]] Duration read_latency_clock(LatencyClock clock);

/// `table` as on the wire. Fails if any of it would be left out.
Result<std::string> encode_properties(const Table& table);

/// Posts generated messages at a pace. When the broker holds it up, it does not make up the time.
class Poster {
 public:
  static Result<Poster> create(Load load, QueuePointer queue);

  /// Posts some of what is due and the session can take.
  Outcome post_due(Session& session);

  [[nodiscard]] bool is_done() const;
  /// When `post_due` next has work.
  [[nodiscard]] Instant due(Session& session) const;
  [[nodiscard]] const Totals& totals() const { return totals_; }

 private:
  Poster(Load load, QueuePointer queue, const std::string& properties);

  Outcome post_event(Session& session);

  Load load_;
  QueuePointer queue_;
  /// One for each message of an event.
  std::vector<std::string> payloads_;
  std::vector<std::string> properties_;
  Instant due_;
  Instant end_ = never;
  std::int64_t events_in_interval_ = 0;
  Totals totals_;
};

}  // namespace koine::shell
