#pragma once

#include <memory>

#include "tools/bench/confirm_window.h"
#include "tools/bench/context.h"
#include "tools/bench/link.h"
#include "tools/bench/schedule.h"

namespace koine::bench {

/// One publishing connection: when its messages are due, and which await a confirm. A protocol
/// adds how to write a batch and how to read the answers.
class Publisher {
 public:
  Publisher(std::unique_ptr<Link> link, std::uint32_t index, Context& context);
  Publisher(const Publisher&) = delete;
  Publisher& operator=(const Publisher&) = delete;
  virtual ~Publisher() = default;

  void start(Instant now) { schedule_ = Schedule(context_.options, index_, now); }

  /// Writes one batch of the messages that are due and fit the window, `count_max` at most.
  Result<void> publish(Instant now, std::uint64_t count_max);

  /// Reads confirms.
  virtual Result<void> on_readable() = 0;

  /// Blocks until the broker has acted on all that was sent.
  virtual Result<void> close() { return {}; }

  /// When `publish` has work, unless only the broker can give it some. `may_publish` is false
  /// while the backlog is full.
  [[nodiscard]] Instant wake_at(Instant now, bool may_publish) const;

  /// Whether something is not yet written or confirmed, or may not yet be sent.
  [[nodiscard]] bool awaits_broker() const { return !is_settled() || credit() == 0; }
  [[nodiscard]] bool is_done(Instant now) const { return schedule_.is_over(now) && is_settled(); }

  [[nodiscard]] Link& link() const { return *link_; }

 protected:
  /// A batch holds at most this and one message more.
  static constexpr std::size_t batch_size_max = 128 * kibibyte;

  /// Appends messages to the output for as long as `has_next`, which is true at first.
  virtual void write_batch() = 0;

  /// How many messages the protocol allows now, whatever `--confirms` does.
  [[nodiscard]] virtual std::uint64_t credit() const { return UINT64_MAX; }

  /// Whether a batch that has reached `batch_size` bytes is to get another message.
  [[nodiscard]] bool has_next(std::size_t batch_size) const {
    return sent_ < batch_end_ && batch_size < batch_size_max && !schedule_.is_over(batch_time_) &&
           schedule_.next_due(batch_time_) <= batch_time_;
  }

  /// Counts a message as sent. Its sequence is one less than its tag.
  Stamp next() {
    const Instant due = schedule_.next_due(batch_time_);
    schedule_.advance();
    if (wants_confirms()) window_.add(due);
    return {index_, sent_++, due};
  }

  /// The same, as a whole body that lasts until the next is made.
  ByteView next_body() { return context_.payload.stamped(next()); }

  /// With `multiple`, also those before it.
  Result<void> confirm(std::uint64_t tag, bool multiple, Instant now) {
    return window_.confirm(tag, multiple, now, context_.tally.confirm_latency);
  }

  [[nodiscard]] Failure refused(std::uint64_t tag) const;
  [[nodiscard]] bool wants_confirms() const { return context_.options.confirms != 0; }
  [[nodiscard]] std::uint64_t sent() const { return sent_; }

  Context& context_;

 private:
  [[nodiscard]] std::uint64_t room() const;
  [[nodiscard]] bool is_settled() const { return !link_->has_output() && window_.empty(); }

  std::unique_ptr<Link> link_;
  std::uint32_t index_;
  Schedule schedule_;
  ConfirmWindow window_;
  std::uint64_t sent_ = 0;
  std::uint64_t batch_end_ = 0;
  Instant batch_time_;
};

/// A publisher that knows the type of its link.
template <typename Connection>
class PublisherOver : public Publisher {
 public:
  PublisherOver(Connection connection, std::uint32_t index, Context& context)
      : Publisher(std::make_unique<Connection>(std::move(connection)), index, context) {}

  /// Whatever the protocol does before the first message. Blocks.
  virtual Result<void> prepare() { return {}; }

 protected:
  [[nodiscard]] Connection& connection() const { return static_cast<Connection&>(link()); }
};

}  // namespace koine::bench
