#include "tools/bench/options.h"

#include <fmt/core.h>

#include <algorithm>

namespace koine::bench {
namespace {

Duration from_seconds(double seconds) {
  return std::chrono::duration_cast<Duration>(std::chrono::duration<double>(seconds));
}

template <typename T>
bool is_among(T wanted, std::initializer_list<T> all) {
  return std::ranges::find(all, wanted) != all.end();
}

/// The protocol of the side that `option` is for, if that cannot honour it.
std::optional<Protocol> protocol_without(std::string_view option, const Options& options) {
  using enum Protocol;
  const Protocol in = options.url.protocol;
  const Protocol out = options.consumers_url().protocol;
  const auto unless = [](bool is_usable, Protocol protocol) {
    return is_usable ? std::nullopt : std::optional(protocol);
  };
  if (option == "--confirms" || option == "--publish-only") return unless(in != Sqs, in);
  if (option == "--transient") return unless(is_amqp(in), in);
  if (option == "--consume-only") return unless(out != Sqs, out);
  if (option == "--prefetch" || option == "--ack-every")
    return unless(!is_among(out, {Sqs, Kafka}), out);
  if (option == "--auto-ack") return unless(is_amqp(out) || out == Stomp, out);
  return std::nullopt;
}

Result<void> validate_for_protocols(const Options& options) {
  using enum Protocol;
  if (options.uses(Sqs) && (options.size < sqs_size_min || options.size > sqs_size_max)) {
    return Failure{
        fmt::format("for SQS, --size must be from {} to {}", sqs_size_min, sqs_size_max)};
  }
  if (options.uses(Pulsar) && options.size > pulsar_size_max) {
    return Failure{fmt::format("for Pulsar, --size must be at most {}", pulsar_size_max)};
  }
  if (options.uses(Amqp10) &&
      (options.size > amqp10_size_max || options.queues != 1 || options.filters ||
       options.keep_every != 0 || options.exchange_type != ExchangeType::Default)) {
    return Failure{
        fmt::format("amqp10:// takes one queue, no exchange, no filters and a --size of up to {}",
                    amqp10_size_max)};
  }
  const ProtocolFacts& first = facts_of(options.url.protocol);
  if (options.confirms == 0 && is_among(first.protocol, {Redis, Pulsar})) {
    return Failure{fmt::format("{} answers every publish, so --confirms cannot be 0", first.name)};
  }
  if (options.consumers != 1 && options.consumers_url().protocol == Kafka) {
    return Failure{"a Kafka partition has one reader, so --consumers must be 1"};
  }
  if (options.consume_only && options.count == 0 && !is_amqp(first.protocol)) {
    return Failure{fmt::format("for {}, --consume-only needs --count", first.name)};
  }
  return {};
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

Result<void> check_usable(std::string_view option, const Options& options) {
  if (const std::optional<Protocol> protocol = protocol_without(option, options)) {
    return Failure{fmt::format("{} has no meaning for {}", option, facts_of(*protocol).name)};
  }
  const bool needs_amqp = is_among<std::string_view>(
      option, {"--queue-type", "--queues", "--exchange-type", "--bindings", "--idle-queues",
               "--idle-connections", "--keep-every", "--filters", "--unmatched"});
  for (const Protocol protocol : {options.url.protocol, options.consumers_url().protocol}) {
    if (!needs_amqp || is_amqp(protocol)) continue;
    return Failure{
        fmt::format("{} is for AMQP, and has no meaning for {}", option, facts_of(protocol).name)};
  }
  return {};
}

Result<void> validate(const Options& options) {
  if (options.queue.size() > queue_name_size_max) {
    return Failure{fmt::format("--queue is longer than {} bytes", queue_name_size_max)};
  }
  KOINE_TRY(validate_for_protocols(options));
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
