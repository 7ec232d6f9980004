#include "tools/bench/layout.h"

#include <fmt/core.h>

#include <algorithm>

namespace koine::bench {
namespace {

std::vector<std::string> numbered(std::string_view stem, std::uint32_t count) {
  std::vector<std::string> names;
  names.reserve(count);
  for (std::uint32_t index = 0; index < count; ++index) {
    names.push_back(fmt::format("{}.{}", stem, index));
  }
  return names;
}

/// Every pattern has a wildcard and every key is used, so that neither an exact look-up nor a
/// memory of the last route can stand in for matching. A key matches one pattern only.
void plan_topics(Layout& layout, std::uint32_t bindings) {
  constexpr std::uint32_t shops_per_region = 100;
  for (std::uint32_t index = 0; index < bindings; ++index) {
    const auto queue = static_cast<std::uint32_t>(index % layout.queues.size());
    const std::string shop =
        fmt::format("r{}.s{}", index / shops_per_region, index % shops_per_region);
    layout.routes.push_back({fmt::format("order.{}.paid", shop), queue});
    switch (index % 3) {
      case 0: layout.bindings.push_back({queue, fmt::format("order.{}.*", shop)}); break;
      case 1: layout.bindings.push_back({queue, fmt::format("*.{}.paid", shop)}); break;
      default: layout.bindings.push_back({queue, fmt::format("order.{}.#", shop)}); break;
    }
  }
}

}  // namespace

Layout plan_layout(const Options& options, std::string_view run_name) {
  const std::string stem(options.queue.empty() ? run_name : options.queue);
  Layout layout;
  layout.queues = options.queues == 1 ? std::vector{stem} : numbered(stem, options.queues);
  layout.idle_queues = numbered(fmt::format("{}.idle", run_name), options.idle_queues);
  if (options.keep_every != 0) layout.kept_queue = stem + ".kept";
  if (!options.publishes()) return layout;
  if (options.filters) {
    for (std::uint32_t shard = 0; shard < options.consumers; ++shard) {
      layout.routes.push_back({stem, 0, static_cast<std::int32_t>(shard)});
    }
    return layout;
  }

  switch (options.exchange_type) {
    case ExchangeType::Default:
      for (std::uint32_t queue = 0; queue < options.queues; ++queue) {
        layout.routes.push_back({layout.queues[queue], queue});
      }
      break;
    case ExchangeType::Topic:
      layout.exchange = run_name;
      plan_topics(layout, std::max(options.bindings, options.queues));
      break;
    case ExchangeType::Fanout:
      layout.exchange = run_name;
      layout.routes.emplace_back();
      for (std::uint32_t queue = 0; queue < options.queues; ++queue) {
        layout.bindings.push_back({.queue = queue});
      }
      break;
  }
  return layout;
}

}  // namespace koine::bench
