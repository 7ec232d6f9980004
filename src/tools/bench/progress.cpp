#include "tools/bench/progress.h"

#include <fmt/core.h>

#include <utility>

#include "tools/client/units.h"

namespace koine::bench {

void Progress::announce(std::string_view step) const {
  if (!quiet_) fmt::print(stderr, "{}\n", step);
}

void Progress::show(Instant now, const Tally& tally, const std::optional<std::string>& blocked) {
  const Duration interval = now - std::exchange(shown_at_, now);
  const auto rate = [&](std::uint64_t total, std::uint64_t& shown) {
    return client::grouped(client::per_second(total - std::exchange(shown, total), interval));
  };
  fmt::print(
      stderr,
      "{:4.0f} s  published {:>9}/s  confirmed {:>9}/s  delivered {:>9}/s  backlog {:>7}{}\n",
      client::in_seconds(now - started_at_), rate(tally.published, published_),
      rate(tally.confirmed(), confirmed_), rate(tally.delivered, delivered_),
      client::grouped(tally.owed()), blocked ? "  blocked: " + *blocked : "");
}

}  // namespace koine::bench
