#include "tools/bench/options.h"

#include <fmt/core.h>

#include <algorithm>

namespace koine::bench {
namespace {

Duration from_seconds(double seconds) {
  return std::chrono::duration_cast<Duration>(std::chrono::duration<double>(seconds));
}

}  // namespace

Duration Options::duration() const { return from_seconds(seconds); }

Duration Options::timeout() const { return from_seconds(timeout_seconds); }

std::uint64_t Options::copies() const { return exchange_type == ExchangeType::Fanout ? queues : 1; }

std::uint64_t Options::backlog_max() const {
  // Enough to cover a disk sync at millions a second, yet a slow broker drains it in a moment.
  constexpr std::uint64_t deliveries = 50'000;
  constexpr std::uint64_t bytes = 256 * mebibyte;
  return std::max(copies(), backlog != 0 ? backlog : std::min(deliveries, bytes / size));
}

Result<void> validate(const Options& options) {
  if (options.queue.size() > queue_name_size_max) {
    return Failure{fmt::format("--queue is longer than {} bytes", queue_name_size_max)};
  }
  if (options.url.is_sqs && (options.size < sqs_size_min || options.size > sqs_size_max)) {
    return Failure{
        fmt::format("for SQS, --size must be from {} to {}", sqs_size_min, sqs_size_max)};
  }
  if (options.url.is_amqp10 &&
      (options.size > amqp10_size_max || options.queues != 1 || options.filters ||
       options.keep_every != 0 || options.exchange_type != ExchangeType::Default)) {
    return Failure{
        fmt::format("amqp10:// takes one queue, no exchange, no filters and a --size of up to {}",
                    amqp10_size_max)};
  }
  const bool shares_queues =
      options.publish_only || options.consume_only || options.keep_every != 0;
  if (shares_queues && options.queue.empty()) {
    return Failure{"--publish-only, --consume-only and --keep-every need a name from --queue"};
  }
  if (options.bindings != 0 && options.exchange_type != ExchangeType::Topic) {
    return Failure{"--bindings needs --exchange-type topic"};
  }
  if (options.bindings != 0 && options.bindings < options.queues) {
    return Failure{"--bindings must be at least --queues, or a queue would get nothing"};
  }
  if (options.filters && (options.queues != 1 || options.exchange_type != ExchangeType::Default)) {
    return Failure{"--filters needs one queue and no exchange"};
  }
  if (std::uint64_t{options.queues} * options.publishers * options.consumers > order_checks_max) {
    return Failure{fmt::format("--queues times --publishers times --consumers must not exceed {}",
                               order_checks_max)};
  }
  return {};
}

}  // namespace koine::bench
