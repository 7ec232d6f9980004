#pragma once

#include <memory>

#include "tools/bench/context.h"
#include "tools/bench/link.h"

namespace koine::bench {

/// One consuming connection, which checks and counts what comes. A protocol adds how to ask for
/// deliveries, read them and acknowledge them.
class Consumer {
 public:
  Consumer(std::unique_ptr<Link> link, std::uint32_t index, Context& context)
      : context_(context), link_(std::move(link)), index_(index) {}
  Consumer(const Consumer&) = delete;
  Consumer& operator=(const Consumer&) = delete;
  virtual ~Consumer() = default;

  /// Reads deliveries and acknowledges them all, in as few frames as `ack_every` allows.
  virtual Result<void> on_readable() = 0;

  /// Blocks until the broker has acted on all that was sent.
  virtual Result<void> close() { return {}; }

  /// Whether an acknowledgement has yet to be answered, in a protocol that answers each.
  [[nodiscard]] virtual bool awaits_broker() const { return false; }

  [[nodiscard]] pollfd interest() const { return link_->interest(output_size_max); }
  [[nodiscard]] Link& link() const { return *link_; }

 protected:
  Result<void> check(ByteView body, Instant now, std::size_t queue = 0) {
    ++received_;
    const std::optional<Stamp> stamp = context_.payload.verify(body);
    if (!stamp) return damaged();
    KOINE_TRY(context_.checker.record(index_, queue, *stamp));
    Tally& tally = context_.tally;
    if (tally.owed() == 0) return Failure{"stray message: more came than were published"};
    ++tally.delivered;
    if (context_.options.publishes()) tally.delivery_latency.record(now - stamp->sent_at);
    return {};
  }

  /// `--prefetch`, for a protocol that has no way to say "no limit".
  [[nodiscard]] std::uint32_t full_credit() const;
  [[nodiscard]] std::uint64_t received() const { return received_; }
  [[nodiscard]] std::uint32_t number() const { return index_; }

  Context& context_;

 private:
  /// Reading pauses while this many bytes of acknowledgements are unsent.
  static constexpr std::size_t output_size_max = mebibyte;

  [[nodiscard]] Failure damaged() const;

  std::unique_ptr<Link> link_;
  std::uint32_t index_;
  std::uint64_t received_ = 0;
};

/// A consumer that knows the type of its link.
template <typename Connection>
class ConsumerOver : public Consumer {
 public:
  ConsumerOver(Connection connection, std::uint32_t index, Context& context)
      : Consumer(std::make_unique<Connection>(std::move(connection)), index, context) {}

  /// Subscribes, and may block. If the queue is to be drained, the request that starts deliveries
  /// stays in the output, so that none comes before the clock does.
  virtual Result<void> prepare() = 0;

 protected:
  [[nodiscard]] Connection& connection() const { return static_cast<Connection&>(link()); }
};

}  // namespace koine::bench
