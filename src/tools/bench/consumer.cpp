#include "tools/bench/consumer.h"

#include <fmt/core.h>

namespace koine::bench {

std::uint32_t Consumer::full_credit() const {
  constexpr std::uint32_t ample = 1U << 20;
  const Options& options = context_.options;
  return options.prefetch == 0 || options.auto_ack ? ample : options.prefetch;
}

Failure Consumer::damaged() const {
  return {fmt::format("damaged body: delivery {} to consumer {} is not what was published",
                      received_, index_)};
}

}  // namespace koine::bench
