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

template <typename Sending, typename Receiving>
Traffic<Sending, Receiving>::Traffic(const Options& options, const Layout& layout, Tally& tally,
                                     Progress& progress)
    : options_(&options),
      layout_(&layout),
      tally_(&tally),
      progress_(&progress),
      payload_(options.size),
      checker_(layout.queues, options.publishers, options.consumers) {}

template <>
Result<void> Amqp09Traffic::connect() {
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

template <>
Result<void> Amqp10Traffic::connect() {
  const std::string& queue = layout_->queues.front();
  for (std::uint32_t index = 0; options_->consumes() && index < options_->consumers; ++index) {
    Result<Amqp10Connection> connection = Amqp10Connection::open(*options_, queue, true);
    KOINE_TRY(connection);
    consumers_.emplace_back(std::move(*connection), index, *options_, payload_, checker_, *tally_);
  }
  for (std::uint32_t index = 0; options_->publishes() && index < options_->publishers; ++index) {
    Result<Amqp10Connection> connection = Amqp10Connection::open(*options_, queue, false);
    KOINE_TRY(connection);
    publishers_.emplace_back(std::move(*connection), index, *options_, payload_, *tally_);
    KOINE_TRY(publishers_.back().prepare());
  }
  return {};
}

template <typename Sending, typename Receiving>
Result<void> Traffic<Sending, Receiving>::run() {
  Instant now = client::read_clock();
  progress_->start(now);
  for (Sending& publisher : publishers_) publisher.start(now);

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

template <typename Sending, typename Receiving>
Result<void> Traffic<Sending, Receiving>::close_publishers() {
  for (Sending& publisher : publishers_) KOINE_TRY(publisher.connection().close());
  return {};
}

template <typename Sending, typename Receiving>
Result<void> Traffic<Sending, Receiving>::close_consumers() {
  for (Receiving& consumer : consumers_) KOINE_TRY(consumer.connection().close());
  return {};
}

template <typename Sending, typename Receiving>
Result<void> Traffic<Sending, Receiving>::wait(Instant now, Instant deadline) {
  const bool may_publish = backlog_room() != 0;
  sockets_.clear();
  for (const Sending& publisher : publishers_) {
    sockets_.push_back(publisher.interest());
    deadline = std::min(deadline, publisher.wake_at(now, may_publish));
  }
  for (const Receiving& consumer : consumers_) sockets_.push_back(consumer.interest());
  return client::wait_for(sockets_, deadline - now);
}

template <typename Sending, typename Receiving>
Result<void> Traffic<Sending, Receiving>::serve_publishers() {
  if (publishers_.empty()) return {};
  for (std::size_t index = 0; index < publishers_.size(); ++index) {
    if (is_readable(sockets_[index])) KOINE_TRY(publishers_[index].on_readable());
  }
  return publish();
}

template <typename Sending, typename Receiving>
Result<void> Traffic<Sending, Receiving>::publish() {
  const Instant now = client::read_clock();
  // They take turns to be first, or one would use up all the room in the backlog.
  ++first_publisher_;
  for (std::size_t turn = 0; turn < publishers_.size(); ++turn) {
    Sending& publisher = publishers_[(first_publisher_ + turn) % publishers_.size()];
    KOINE_TRY(publisher.publish(now, backlog_room()));
  }
  return {};
}

template <typename Sending, typename Receiving>
Result<void> Traffic<Sending, Receiving>::serve_consumers() {
  for (std::size_t index = 0; index < consumers_.size(); ++index) {
    Receiving& consumer = consumers_[index];
    if (is_readable(sockets_[publishers_.size() + index])) KOINE_TRY(consumer.on_readable());
    KOINE_TRY(consumer.connection().flush());
  }
  return {};
}

template <typename Sending, typename Receiving>
std::uint64_t Traffic<Sending, Receiving>::backlog_room() const {
  const std::uint64_t limit = options_->backlog_max();
  return (limit - std::min(limit, tally_->owed())) / options_->copies();
}

template <typename Sending, typename Receiving>
bool Traffic<Sending, Receiving>::is_done(Instant now) const {
  return tally_->owed() == 0 && std::ranges::all_of(publishers_, [&](const Sending& publisher) {
           return publisher.is_done(now);
         });
}

template <typename Sending, typename Receiving>
bool Traffic<Sending, Receiving>::awaits_broker() const {
  return tally_->owed() != 0 || std::ranges::any_of(publishers_, &Sending::awaits_broker);
}

template <typename Sending, typename Receiving>
std::optional<std::string> Traffic<Sending, Receiving>::blocked() const {
  for (const Sending& publisher : publishers_) {
    if (publisher.connection().blocked()) return publisher.connection().blocked();
  }
  return std::nullopt;
}

template <typename Sending, typename Receiving>
Failure Traffic<Sending, Receiving>::explain_silence() const {
  const double seconds = options_->timeout_seconds;
  if (const std::optional<std::string> reason = blocked()) {
    return {
        fmt::format("stalled: the broker has blocked publishers for {:g} s: {}", seconds, *reason)};
  }
  if (std::ranges::any_of(publishers_, &Sending::awaits_broker)) {
    return {fmt::format("stalled: the broker has taken or confirmed nothing for {:g} s", seconds)};
  }
  if (const Result<void> whole = checker_.check_no_gaps(); !whole) return whole.error();
  return {fmt::format("loss or stall: {} of {} deliveries are missing, and none came for {:g} s",
                      client::grouped(tally_->owed()), client::grouped(tally_->expected), seconds)};
}

template class Traffic<Publisher, Consumer>;
template class Traffic<Amqp10Publisher, Amqp10Consumer>;

}  // namespace koine::bench
