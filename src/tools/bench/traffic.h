#pragma once

#include <optional>
#include <vector>

#include "tools/bench/amqp10_consumer.h"
#include "tools/bench/amqp10_publisher.h"
#include "tools/bench/consumer.h"
#include "tools/bench/progress.h"
#include "tools/bench/publisher.h"

namespace koine::bench {

/// The publishers and consumers of a run, and the one loop that drives them.
/// What it is given by reference must outlive it.
template <typename Sending, typename Receiving>
class Traffic {
 public:
  Traffic(const Options& options, const Layout& layout, Tally& tally, Progress& progress);
  Traffic(const Traffic&) = delete;
  Traffic& operator=(const Traffic&) = delete;
  Traffic(Traffic&&) = delete;
  Traffic& operator=(Traffic&&) = delete;
  ~Traffic() = default;

  Result<void> connect();

  /// Returns when all is published, confirmed and delivered, or at the first fault.
  Result<void> run();

  Result<void> close_publishers();
  Result<void> close_consumers();

 private:
  Result<void> publish();
  Result<void> wait(Instant now, Instant deadline);
  Result<void> serve_publishers();
  Result<void> serve_consumers();

  /// How many more messages the backlog allows.
  [[nodiscard]] std::uint64_t backlog_room() const;
  [[nodiscard]] bool is_done(Instant now) const;
  [[nodiscard]] bool awaits_broker() const;
  [[nodiscard]] std::optional<std::string> blocked() const;
  [[nodiscard]] Failure explain_silence() const;

  const Options* options_;
  const Layout* layout_;
  Tally* tally_;
  Progress* progress_;
  Payload payload_;
  DeliveryChecker checker_;
  std::optional<PublishFrames> frames_;
  std::vector<Sending> publishers_;
  std::vector<Receiving> consumers_;
  /// The publishers' sockets, then the consumers'.
  std::vector<pollfd> sockets_;
  std::size_t first_publisher_ = 0;
};

using Amqp09Traffic = Traffic<Publisher, Consumer>;
using Amqp10Traffic = Traffic<Amqp10Publisher, Amqp10Consumer>;

template <>
Result<void> Amqp09Traffic::connect();
template <>
Result<void> Amqp10Traffic::connect();

}  // namespace koine::bench
