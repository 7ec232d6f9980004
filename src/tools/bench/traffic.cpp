#include "tools/bench/traffic.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/ambient.h"
#include "tools/client/process.h"
#include "tools/client/units.h"

namespace koine::bench {
namespace {

/// Errors count, because a read reports them.
bool is_readable(const pollfd& socket) { return (socket.revents & ~POLLOUT) != 0; }

}  // namespace

Result<void> Traffic::open_publishers(Driver& driver) {
  for (std::uint32_t index = 0; index < context_.options.publishers; ++index) {
    Result<std::unique_ptr<Publisher>> publisher = driver.open_publisher(index);
    KOINE_TRY(publisher);
    publishers_.push_back(std::move(*publisher));
  }
  return {};
}

Result<void> Traffic::open_consumers(Driver& driver) {
  for (std::uint32_t index = 0; index < context_.options.consumers; ++index) {
    Result<std::unique_ptr<Consumer>> consumer = driver.open_consumer(index);
    KOINE_TRY(consumer);
    consumers_.push_back(std::move(*consumer));
  }
  return {};
}

Result<void> Traffic::run() {
  Instant now = instant_now();
  context_.progress.start(now);
  for (const auto& publisher : publishers_) publisher->start(now);

  Instant moved_at = now;
  std::uint64_t events_seen = 0;
  while (!is_done(now)) {
    KOINE_TRY(wait(now, std::min(moved_at + context_.options.timeout(), context_.progress.due())));
    // Publishers go first, so that the broker has work while the deliveries are checked.
    KOINE_TRY(serve_publishers());
    KOINE_TRY(serve_consumers());

    now = instant_now();
    const Tally& tally = context_.tally;
    const std::uint64_t events = tally.published + tally.confirmed() + tally.delivered;
    if (std::exchange(events_seen, events) != events || !awaits_broker()) moved_at = now;
    if (now - moved_at >= context_.options.timeout()) return explain_silence();
    if (now >= context_.progress.due()) context_.progress.show(now, tally, blocked());
  }
  return context_.checker.check_no_gaps();
}

Result<void> Traffic::close_publishers() {
  for (const auto& publisher : publishers_) KOINE_TRY(publisher->close());
  return {};
}

Result<void> Traffic::close_consumers() {
  for (const auto& consumer : consumers_) KOINE_TRY(consumer->close());
  return {};
}

Result<void> Traffic::wait(Instant now, Instant deadline) {
  const bool may_publish = backlog_room() != 0;
  sockets_.clear();
  for (const auto& publisher : publishers_) {
    sockets_.push_back(publisher->link().interest());
    deadline = std::min(deadline, publisher->wake_at(now, may_publish));
  }
  for (const auto& consumer : consumers_) sockets_.push_back(consumer->interest());
  return client::wait_for(sockets_, deadline - now);
}

Result<void> Traffic::serve_publishers() {
  if (publishers_.empty()) return {};
  for (std::size_t index = 0; index < publishers_.size(); ++index) {
    if (is_readable(sockets_[index])) KOINE_TRY(publishers_[index]->on_readable());
  }
  return publish();
}

Result<void> Traffic::publish() {
  const Instant now = instant_now();
  // They take turns to be first, or one would use up all the room in the backlog.
  ++first_publisher_;
  for (std::size_t turn = 0; turn < publishers_.size(); ++turn) {
    const auto& publisher = publishers_[(first_publisher_ + turn) % publishers_.size()];
    KOINE_TRY(publisher->publish(now, backlog_room()));
  }
  return {};
}

Result<void> Traffic::serve_consumers() {
  for (std::size_t index = 0; index < consumers_.size(); ++index) {
    const auto& consumer = consumers_[index];
    if (is_readable(sockets_[publishers_.size() + index])) KOINE_TRY(consumer->on_readable());
    KOINE_TRY(consumer->link().flush());
  }
  return {};
}

std::uint64_t Traffic::backlog_room() const {
  const std::uint64_t limit = context_.options.backlog_max();
  return (limit - std::min(limit, context_.tally.owed())) / context_.options.copies();
}

bool Traffic::is_done(Instant now) const {
  return context_.tally.owed() == 0 && std::ranges::none_of(consumers_, &Consumer::awaits_broker) &&
         std::ranges::all_of(publishers_,
                             [&](const auto& publisher) { return publisher->is_done(now); });
}

bool Traffic::awaits_broker() const {
  return context_.tally.owed() != 0 ||
         std::ranges::any_of(publishers_, &Publisher::awaits_broker) ||
         std::ranges::any_of(consumers_, &Consumer::awaits_broker);
}

std::optional<std::string> Traffic::blocked() const {
  for (const auto& publisher : publishers_) {
    if (publisher->link().blocked()) return publisher->link().blocked();
  }
  return std::nullopt;
}

Failure Traffic::explain_silence() const {
  const double seconds = context_.options.timeout_seconds;
  if (const std::optional<std::string> reason = blocked()) {
    return {
        fmt::format("stalled: the broker has blocked publishers for {:g} s: {}", seconds, *reason)};
  }
  if (context_.tally.owed() == 0 || std::ranges::any_of(publishers_, &Publisher::awaits_broker)) {
    return {fmt::format("stalled: the broker has taken or confirmed nothing for {:g} s", seconds)};
  }
  if (const Result<void> whole = context_.checker.check_no_gaps(); !whole) return whole.error();
  return {fmt::format("loss or stall: {} of {} deliveries are missing, and none came for {:g} s",
                      client::grouped(context_.tally.owed()),
                      client::grouped(context_.tally.expected), seconds)};
}

}  // namespace koine::bench
