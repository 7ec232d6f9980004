#include "tools/shell/auto_mode.h"

#include <fmt/core.h>

#include <cerrno>
#include <fstream>
#include <system_error>

#include "base/ambient.h"
#include "tools/shell/rate_table.h"
#include "tools/shell/signals.h"
#include "tools/shell/waiting.h"

namespace koine::shell {
namespace {

Result<void> connect_and_open(Session& session, const QueuePointer& queue) {
  const Outcome started = await(session, [&](Done done) { session.start(std::move(done)); });
  if (!started) return Failure{started.description};
  if (!queue) return {};
  const Outcome opened = await(session, [&](Done done) { session.open(queue, std::move(done)); });
  if (opened) return {};
  return Failure{fmt::format("cannot open {}: {}: {}", queue->uri.text(), opened.result(),
                             opened.description)};
}

class AutoRun {
 public:
  AutoRun(const Options& options, Log& log)
      : options_(options),
        log_(log),
        session_(options.broker, options.timeout, log,
                 {.on_message = std::bind_front(&AutoRun::on_message, this),
                  .on_stored = std::bind_front(&AutoRun::on_stored, this),
                  .on_event = std::bind_front(&AutoRun::on_event, this)}) {}

  Result<void> run() {
    const auto queue = std::make_shared<Queue>(
        Queue{*options_.uri, options_.flags, options_.reading, /*number=*/1});
    Result<void> outcome = connect_and_open(session_, queue);
    const bool has_begun = static_cast<bool>(outcome);
    if (has_begun) outcome = exchange(queue);
    leave(session_);
    if (has_begun && poster_) log_.row(final_row("produced", poster_->totals(), of_writer()));
    if (has_begun && options_.flags.read) log_.row(final_row("consumed", consumed_, &latencies_));
    return outcome ? session_.check_posts() : outcome;
  }

  [[nodiscard]] const Latencies& latencies() const { return latencies_; }

 private:
  Result<void> exchange(const QueuePointer& queue) {
    if (options_.flags.write) {
      Result<Poster> poster = Poster::create(options_.load, queue);
      if (!poster) return poster.error();
      poster_ = std::move(*poster);
    }
    active_at_ = connected_at_ = instant_now();
    RateTable table(log_, active_at_);
    while (!interrupted()) {
      KOINE_TRY(post_due());
      if (is_finished()) break;
      session_.turn(std::min(table.due(), poster_ ? poster_->due(session_) : never));
      const Instant now = instant_now();
      KOINE_TRY(check_broker(*queue, now));
      if (now < table.due()) continue;
      table.print(now, poster_ ? &poster_->totals() : nullptr,
                  options_.flags.read ? &consumed_ : nullptr, std::exchange(recent_latencies_, {}));
    }
    if (poster_ && options_.grace == Duration::zero()) catch_up(session_, options_.timeout);
    return {};
  }

  Result<void> post_due() {
    if (!poster_ || poster_->is_done()) return {};
    if (session_.can_post()) active_at_ = instant_now();
    const Outcome posted = poster_->post_due(session_);
    if (!posted) return Failure{posted.description};
    return {};
  }

  Result<void> check_broker(const Queue& queue, Instant now) {
    if (queue.phase == Queue::Phase::Closed) return Failure{"the queue could not be reopened"};
    if (session_.state() == Session::State::Ready) connected_at_ = now;
    if (now - connected_at_ > options_.timeout) return Failure{"the broker did not come back"};
    if (session_.unacked() > 0 && now - active_at_ > options_.timeout) {
      return Failure{"the broker's ACKs did not come in time"};
    }
    return {};
  }

  [[nodiscard]] bool is_finished() const {
    if (session_.state() != Session::State::Ready || session_.unacked() > 0) return false;
    if (poster_ ? !poster_->is_done() : options_.grace == Duration::zero()) return false;
    return instant_now() - active_at_ >= options_.grace;
  }

  /// A run that reads measures from end to end instead.
  [[nodiscard]] const Latencies* of_writer() const {
    return options_.flags.read ? nullptr : &latencies_;
  }

  void on_message(const Queue& queue, const bmq::Guid& guid, const bmq::Content& content) {
    ++consumed_.messages;
    consumed_.payload_bytes += content.payload.size();
    if (options_.confirm) session_.confirm(queue, guid);
    const LatencyClock clock = options_.load.clock;
    if (clock == LatencyClock::None || content.payload.size() < sizeof(std::int64_t)) return;
    const Duration posted_at(load_big_endian<std::int64_t>(content.payload.data()));
    const Duration now = read_latency_clock(clock);
    if (posted_at > Duration::zero() && posted_at <= now) record(now - posted_at);
  }

  void on_stored(Duration latency) {
    if (options_.load.clock != LatencyClock::None && of_writer()) record(latency);
  }

  void on_event(const bmq::Event& event, std::size_t) {
    active_at_ = instant_now();
    if (event.type != bmq::EventType::Push) return;
    ++consumed_.events;
    consumed_.event_bytes += event.size;
  }

  void record(Duration latency) {
    latencies_.record(latency);
    recent_latencies_.record(latency);
  }

  const Options& options_;
  Log& log_;
  Session session_;
  std::optional<Poster> poster_;
  Totals consumed_;
  Latencies latencies_;
  /// Since the table's last row.
  Latencies recent_latencies_;
  /// When the writer was last free to post, or something last came.
  Instant active_at_;
  Instant connected_at_;
};

}  // namespace

Result<void> run_auto(const Options& options, Log& log) {
  AutoRun run(options, log);
  if (options.latency_report.empty()) return run.run();
  const auto cannot_write = [&] {
    return Failure{fmt::format("cannot write {}: {}", options.latency_report,
                               std::generic_category().message(errno))};
  };
  // Opened first, so that no run is wasted on a wrong path.
  std::ofstream report(options.latency_report);
  if (!report) return cannot_write();
  Result<void> outcome = run.run();
  report << run.latencies().report(options.flags.read ? "end2end" : "ack") << std::flush;
  if (!report) return cannot_write();
  return outcome;
}

Result<void> run_check(const Options& options, Log& log) {
  Session session(options.broker, options.timeout, log, {});
  QueuePointer queue;
  if (options.uri) {
    queue = std::make_shared<Queue>(Queue{.uri = *options.uri, .flags{.write = true}, .number = 1});
  }
  Result<void> outcome = connect_and_open(session, queue);
  leave(session);
  return outcome;
}

}  // namespace koine::shell
