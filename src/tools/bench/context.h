#pragma once

#include <string>

#include "tools/bench/delivery_checker.h"
#include "tools/bench/layout.h"
#include "tools/bench/progress.h"
#include "tools/bench/tally.h"

namespace koine::bench {

/// What the drivers, publishers and consumers of a run share. It outlives them all.
struct Context {
  const Options& options;
  const Layout layout;
  Tally& tally;
  /// Product and version, from the first door that gives them.
  std::string& broker;
  Progress progress{options};
  Payload payload{options.size, options.uses(Protocol::Sqs)};
  DeliveryChecker checker{layout.queues, options.publishers, options.consumers};

  /// The only one, unless both sides speak AMQP 0-9-1.
  [[nodiscard]] const std::string& queue() const { return layout.queues.front(); }

  void name_broker(std::string_view name) {
    if (broker.empty()) broker = name;
  }
};

}  // namespace koine::bench
