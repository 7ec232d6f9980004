#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "base/result.h"

namespace koine::shell {

inline constexpr std::int64_t count_max = INT32_MAX;
inline constexpr std::int64_t priority_min = INT32_MIN / 2;
inline constexpr std::int64_t priority_max = INT32_MAX / 2;
inline constexpr std::int64_t posted_size_max = 64 * mebibyte;

struct QueueFlags {
  bool read = false;
  bool write = false;
  bool ack = false;
};

/// Reads a list such as `read,write,ack`.
Result<QueueFlags> parse_flags(std::string_view text);

/// What it leaves out comes from its `Reading`.
struct Subscription {
  std::string expression;
  std::optional<std::int64_t> correlation_id;
  std::optional<std::int64_t> messages_max;
  std::optional<std::int64_t> bytes_max;
  std::optional<std::int64_t> priority;
};

/// How a reader takes messages from a queue.
struct Reading {
  std::int64_t messages_max = 1024;
  std::int64_t bytes_max = 32 * mebibyte;
  std::int64_t priority = 0;
  std::vector<Subscription> subscriptions;
};

/// Compiles each expression.
Result<void> check_subscriptions(const std::vector<Subscription>& subscriptions);

/// How much a writer posts, and how fast.
struct Pace {
  std::int64_t message_size = 1024;
  std::int64_t messages_per_event = 1;
  std::int64_t events_per_interval = 1;
  std::int64_t interval_ms = 1000;
  /// 0 for no end.
  std::int64_t events = 0;
};

/// Refuses events that would be too large to send.
Result<void> check_pace(const Pace& pace);

}  // namespace koine::shell
