#include "tools/bench/publisher.h"

#include <fmt/core.h>

#include <algorithm>

namespace koine::bench {

Publisher::Publisher(std::unique_ptr<Link> link, std::uint32_t index, Context& context)
    : context_(context), link_(std::move(link)), index_(index), window_(context.options.confirms) {}

Result<void> Publisher::publish(Instant now, std::uint64_t count_max) {
  if (link_->has_output()) return link_->flush();
  const std::uint64_t first = sent_;
  batch_end_ = first + std::min(count_max, room());
  batch_time_ = now;
  if (!has_next(0)) return {};
  write_batch();

  const Options& options = context_.options;
  const std::uint64_t count = sent_ - first;
  const std::uint64_t kept =
      options.keep_every == 0 ? 0 : sent_ / options.keep_every - first / options.keep_every;
  context_.tally.published += count;
  if (options.consumes()) context_.tally.expected += (count - kept) * options.copies();
  return link_->flush();
}

Instant Publisher::wake_at(Instant now, bool may_publish) const {
  if (schedule_.is_over(now)) return never;
  if (!may_publish || room() == 0 || link_->has_output()) return schedule_.end();
  return std::min(schedule_.next_due(now), schedule_.end());
}

Failure Publisher::refused(std::uint64_t tag) const {
  return {fmt::format("nack: the broker refused publish {} of publisher {}", tag, index_)};
}

std::uint64_t Publisher::room() const {
  return std::min(credit(), wants_confirms() ? window_.room() : UINT64_MAX);
}

}  // namespace koine::bench
