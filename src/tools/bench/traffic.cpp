#include "tools/bench/traffic.h"

#include <fmt/core.h>

#include <algorithm>

#include "tools/client/process.h"
#include "tools/client/units.h"

namespace koine::bench {
namespace {

/// Errors count, because a read reports them.
bool is_readable(const pollfd& socket) { return (socket.revents & ~POLLOUT) != 0; }

}  // namespace

Traffic::Traffic(const Options& options, const Layout& layout, Tally& tally, Progress& progress)
    : options_(&options),
      layout_(&layout),
      tally_(&tally),
      progress_(&progress),
      payload_(options.size),
      checker_(layout.queues, options.publishers, options.consumers) {}

Result<void> Traffic::connect() {
  for (std::uint32_t index = 0; options_->consumes() && index < options_->consumers; ++index) {
    Result<Connection> connection = Connection::open(options_->url, options_->timeout());
    if (!connection) return connection.error();
    consumers_.emplace_back(std::move(*connection), index, *options_, payload_, checker_, *tally_);
    KOINE_TRY(consumers_.back().subscribe(*layout_));
  }
  for (std::uint32_t index = 0; options_->publishes() && index < options_->publishers; ++index) {
    Result<Connection> connection = Connection::open(options_->url, options_->timeout());
    if (!connection) return connection.error();
    if (!frames_) frames_.emplace(*options_, *layout_, payload_, connection->frame_size_max());
    publishers_.emplace_back(std::move(*connection), index, *options_, *frames_, *tally_);
    KOINE_TRY(publishers_.back().prepare());
  }
  return {};
}

Result<void> Traffic::run() {
  Instant now = client::read_clock();
  progress_->start(now);
  for (Publisher& publisher : publishers_) publisher.start(now);

  Instant moved_at = now;
  std::uint64_t events_seen = 0;
  while (!is_done(now)) {
    KOINE_TRY(wait(now, std::min(moved_at + options_->timeout(), progress_->due())));
    // Publishers go first, so that the broker has work while the deliveries are checked.
    KOINE_TRY(serve_publishers());
    KOINE_TRY(serve_consumers());

    now = client::read_clock();
    const std::uint64_t events = tally_->published + tally_->confirmed() + tally_->delivered;
    if (std::exchange(events_seen, events) != events || !awaits_broker()) moved_at = now;
    if (now - moved_at >= options_->timeout()) return explain_silence();
    if (now >= progress_->due()) progress_->show(now, *tally_, blocked());
  }
  return checker_.check_no_gaps();
}

Result<void> Traffic::close_publishers() {
  for (Publisher& publisher : publishers_) KOINE_TRY(publisher.connection().close());
  return {};
}

Result<void> Traffic::close_consumers() {
  for (Consumer& consumer : consumers_) KOINE_TRY(consumer.connection().close());
  return {};
}

Result<void> Traffic::wait(Instant now, Instant deadline) {
  const bool may_publish = backlog_room() != 0;
  sockets_.clear();
  for (const Publisher& publisher : publishers_) {
    sockets_.push_back(publisher.interest());
    deadline = std::min(deadline, publisher.wake_at(now, may_publish));
  }
  for (const Consumer& consumer : consumers_) sockets_.push_back(consumer.interest());
  return client::wait_for(sockets_, deadline - now);
}

Result<void> Traffic::serve_publishers() {
  if (publishers_.empty()) return {};
  for (std::size_t index = 0; index < publishers_.size(); ++index) {
    if (is_readable(sockets_[index])) KOINE_TRY(publishers_[index].on_readable());
  }
  return publish();
}

Result<void> Traffic::publish() {
  const Instant now = client::read_clock();
  // They take turns to be first, or one would use up all the room in the backlog.
  ++first_publisher_;
  for (std::size_t turn = 0; turn < publishers_.size(); ++turn) {
    Publisher& publisher = publishers_[(first_publisher_ + turn) % publishers_.size()];
    KOINE_TRY(publisher.publish(now, backlog_room()));
  }
  return {};
}

Result<void> Traffic::serve_consumers() {
  for (std::size_t index = 0; index < consumers_.size(); ++index) {
    Consumer& consumer = consumers_[index];
    if (is_readable(sockets_[publishers_.size() + index])) KOINE_TRY(consumer.on_readable());
    KOINE_TRY(consumer.connection().flush());
  }
  return {};
}

std::uint64_t Traffic::backlog_room() const {
  const std::uint64_t limit = options_->backlog_max();
  return (limit - std::min(limit, tally_->owed())) / options_->copies();
}

bool Traffic::is_done(Instant now) const {
  return tally_->owed() == 0 && std::ranges::all_of(publishers_, [&](const Publisher& publisher) {
           return publisher.is_done(now);
         });
}

bool Traffic::awaits_broker() const {
  return tally_->owed() != 0 || std::ranges::any_of(publishers_, &Publisher::awaits_broker);
}

std::optional<std::string> Traffic::blocked() const {
  for (const Publisher& publisher : publishers_) {
    if (publisher.connection().blocked()) return publisher.connection().blocked();
  }
  return std::nullopt;
}

Failure Traffic::explain_silence() const {
  const double seconds = options_->timeout_seconds;
  if (const std::optional<std::string> reason = blocked()) {
    return {
        fmt::format("stalled: the broker has blocked publishers for {:g} s: {}", seconds, *reason)};
  }
  if (std::ranges::any_of(publishers_, &Publisher::awaits_broker)) {
    return {fmt::format("stalled: the broker has taken or confirmed nothing for {:g} s", seconds)};
  }
  if (const Result<void> whole = checker_.check_no_gaps(); !whole) return whole.error();
  return {fmt::format("loss or stall: {} of {} deliveries are missing, and none came for {:g} s",
                      client::grouped(tally_->owed()), client::grouped(tally_->expected), seconds)};
}

}  // namespace koine::bench
