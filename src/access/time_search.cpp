#include "access/time_search.h"

#include "base/text.h"

namespace koine {
namespace {

constexpr std::string_view lead_note = "timestamp-lead";

std::int64_t lead_of(const LogHandle& log) {
  return std::max(assumed_timestamp_lead.count(),
                  parse_integer<std::int64_t>(log.note(lead_note).value_or("")).value_or(0));
}

}  // namespace

Answer<void> note_timestamp(LogHandle& log, std::int64_t timestamp, WallTime now) {
  const std::int64_t lead = std::max<std::int64_t>(timestamp, 0) - now.time_since_epoch().count();
  if (lead <= lead_of(log)) return {};
  // With room to spare, so that a clock that drifts writes it seldom.
  return log.set_note(lead_note, std::to_string(lead > INT64_MAX / 2 ? INT64_MAX : 2 * lead));
}

std::optional<TimeSearch::Found> TimeSearch::go_on(LogHandle& log, std::uint32_t partition,
                                                   std::int64_t time, WallTime now,
                                                   const TimestampOf& timestamp_of,
                                                   std::size_t& effort) {
  constexpr std::size_t effort_per_slice = 4 * mebibyte;
  constexpr std::size_t effort_per_message = 256;
  const Millis earliest_arrival(std::max<std::int64_t>(time, 0) - lead_of(log));
  Found found{searched_to_ ? *searched_to_
                           : log.offset_near(partition, std::clamp(WallTime(earliest_arrival),
                                                                   WallTime(), now))};
  const std::size_t effort_max = effort + effort_per_slice;
  const LogRead outcome = log.read(partition, found.offset, [&](const Delivery& delivery) {
    if (effort >= effort_max) return false;
    effort += effort_per_message + delivery.message.head.size() + delivery.message.body.size();
    if (const std::int64_t timestamp = timestamp_of(delivery); timestamp >= time)
      found.timestamp = timestamp;
    return !found.timestamp;
  });
  reset();
  if (found.timestamp || outcome == LogRead::AtEnd) return found;
  searched_to_ = found.offset;
  if (outcome == LogRead::Stopped) link_.wake();
  return std::nullopt;
}

}  // namespace koine
