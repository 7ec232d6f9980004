#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/bytes.h"
#include "base/result.h"
#include "base/time.h"
#include "tools/bench/url.h"

namespace koine::bench {

inline constexpr std::size_t body_size_max = 128 * mebibyte;
/// A body starts with its stamp in base64, because SQS carries only text.
inline constexpr std::size_t sqs_size_min = 24;
/// Also of a batch.
inline constexpr std::size_t sqs_size_max = mebibyte;
/// A message must fit one frame.
inline constexpr std::size_t amqp10_size_max = 64 * kibibyte;
/// It must come without chunks.
inline constexpr std::size_t pulsar_size_max = 4 * mebibyte;
/// Leaves room for the suffixes of the queues that are named after it.
inline constexpr std::size_t queue_name_size_max = 200;
inline constexpr std::uint32_t confirms_max = 1'000'000;
inline constexpr std::uint32_t consumers_max = 1024;
inline constexpr std::uint32_t queues_max = 1'000'000;
inline constexpr std::uint32_t bindings_max = 1'000'000;
inline constexpr std::uint32_t idle_connections_max = 1'000'000;
/// Of queues times publishers times consumers: the order check keeps a number for each.
inline constexpr std::uint64_t order_checks_max = 4'000'000;
inline constexpr double seconds_max = 1e6;

enum class QueueType : std::uint8_t { Classic, Quorum };
enum class ExchangeType : std::uint8_t { Default, Topic, Fanout };

/// What to run. `koine bench --help` explains each field.
struct Options {
  Url url;
  std::optional<Url> consume_from;

  /// Empty for queues that this run names, and deletes at its end.
  std::string queue;
  QueueType queue_type = QueueType::Classic;
  std::uint32_t queues = 1;
  ExchangeType exchange_type = ExchangeType::Default;
  /// 0 for one to each queue.
  std::uint32_t bindings = 0;
  /// 0 for none.
  std::uint64_t keep_every = 0;

  std::size_t size = 16;
  bool transient = false;
  double seconds = 10;
  /// If not 0, it ends the run in place of `seconds`.
  std::uint64_t count = 0;
  /// 0 for as fast as the broker allows.
  double rate = 0;
  std::uint32_t publishers = 1;
  std::uint32_t confirms = 1000;
  /// 0 to choose by size.
  std::uint64_t backlog = 0;
  bool publish_only = false;

  std::uint32_t consumers = 1;
  std::uint16_t prefetch = 1000;
  bool auto_ack = false;
  std::uint32_t ack_every = 100;
  bool consume_only = false;
  bool filters = false;
  std::uint64_t unmatched = 0;

  std::uint32_t idle_connections = 0;
  std::uint32_t idle_queues = 0;
  double timeout_seconds = 30;
  bool quiet = false;

  [[nodiscard]] bool publishes() const { return !consume_only; }
  [[nodiscard]] bool consumes() const { return !publish_only; }
  [[nodiscard]] const Url& consumers_url() const { return consume_from ? *consume_from : url; }
  /// On either side.
  [[nodiscard]] bool uses(Protocol protocol) const {
    return url.protocol == protocol || consumers_url().protocol == protocol;
  }
  [[nodiscard]] Duration duration() const;
  [[nodiscard]] Duration timeout() const;

  /// How many queues each published message reaches.
  [[nodiscard]] std::uint64_t copies() const;

  /// How many deliveries may be owed before the publishers pause.
  [[nodiscard]] std::uint64_t backlog_max() const;
};

/// Refuses an option, such as `--prefetch`, that the protocol of its side cannot honour.
Result<void> check_usable(std::string_view option, const Options& options);

/// Refuses values that are each in range but make no sense together.
Result<void> validate(const Options& options);

}  // namespace koine::bench
