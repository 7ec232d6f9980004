#include "doors/stomp/schedule.h"

#include <algorithm>

#include "base/text.h"

namespace koine::stomp {
namespace {

Handled read_millis(const Frame& frame, std::string_view name, std::optional<Millis>& millis) {
  const auto text = frame.find(name);
  if (!text) return {};
  const auto count = parse_integer<std::int64_t>(*text);
  if (!count || *count < 0) return bad_header(name, *text, "a number of milliseconds");
  millis = Millis(*count);
  return {};
}

/// 0 is how JMS says that there is none.
Handled read_moment(const Frame& frame, std::string_view name, std::optional<WallTime>& moment) {
  std::optional<Millis> since_epoch;
  KOINE_TRY(read_millis(frame, name, since_epoch));
  if (since_epoch && since_epoch->count() > 0) moment = WallTime(*since_epoch);
  return {};
}

}  // namespace

PublishOptions Schedule::options_at(WallTime now) const {
  PublishOptions options{.time_to_live = time_to_live, .priority = priority, .delay = delay};
  if (due_at) options.delay = std::max(delay, *due_at - now);
  options.delay = std::min(options.delay, duration_max);
  if (expires_at) {
    // A time to live starts only when the message enters its queue.
    const Millis left = std::max(Millis(0), *expires_at - now - options.delay);
    options.time_to_live = std::min(left, time_to_live.value_or(left));
  }
  return options;
}

Result<Schedule, Refusal> read_schedule(const Frame& frame) {
  Schedule schedule;
  if (const auto text = frame.find("priority")) {
    const auto priority = parse_integer<std::uint8_t>(*text);
    if (!priority) return bad_header("priority", *text, "a number from 0 to 255");
    schedule.priority = *priority;
  }
  std::optional<Millis> delay;
  KOINE_TRY(read_millis(frame, "AMQ_SCHEDULED_DELAY", delay));
  schedule.delay = delay.value_or(Millis(0));
  KOINE_TRY(read_moment(frame, "_AMQ_SCHED_DELIVERY", schedule.due_at));
  KOINE_TRY(read_moment(frame, "AMQ_SCHEDULED_TIME", schedule.due_at));
  KOINE_TRY(read_millis(frame, "expiration", schedule.time_to_live));
  KOINE_TRY(read_moment(frame, "expires", schedule.expires_at));
  return schedule;
}

}  // namespace koine::stomp
