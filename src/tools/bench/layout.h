#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/bench/options.h"

namespace koine::bench {

inline constexpr std::string_view shard_header = "shard";

struct Binding {
  std::uint32_t queue = 0;
  std::string pattern;
};

/// A way to address a message.
struct Route {
  std::string routing_key;
  /// Where it leads. A fan-out route says 0: all its queues get the same sequence.
  std::uint32_t queue = 0;
  /// The value of `shard_header`, which names the consumer whose filter takes the message.
  std::optional<std::int32_t> shard;
};

/// The names that a run uses on the broker.
struct Layout {
  std::vector<std::string> queues;
  std::vector<std::string> idle_queues;
  /// Gets one message in every `keep_every` and is never read. Empty if there is none.
  std::string kept_queue;
  /// Empty for the default exchange.
  std::string exchange;
  std::vector<Binding> bindings;
  /// Each publisher goes round these.
  std::vector<Route> routes;
};

/// Whatever the user did not name is named after `run_name`.
[[nodiscard]] Layout plan_layout(const Options& options, std::string_view run_name);

}  // namespace koine::bench
