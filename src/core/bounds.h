#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/list_types.h"
#include "core/quota.h"
#include "core/types.h"
#include "envelope/schema.h"

namespace koine {

/// How long a message waits after a failed delivery before it is delivered again.
struct Backoff {
  /// After the first failure.
  Millis initial{};
  double multiplier = 2;
  Millis longest = std::chrono::hours(1);
  /// Each wait is shortened by up to this share of it, from 0 to 1.
  double jitter = 0.2;

  bool operator==(const Backoff&) const = default;
};

/// What the data of a queue's envelopes must look like.
struct SchemaRule {
  /// By URN. An envelope of any other passes.
  StringMap<envelope::Schema> schemas;
  /// Whether a message that fails is taken and dead-lettered, rather than refused.
  bool dead_letters = false;
};

/// What a policy does about failing, repeated, malformed and old messages.
struct Handling {
  /// The name of the policy. May be empty.
  std::string policy;
  /// A message is dead-lettered when this many of its deliveries have failed.
  std::optional<std::uint32_t> attempts;
  std::optional<Backoff> backoff;
  /// Takes all the dead letters of a queue that has no exchange for them, and is created with the
  /// first. Empty for none.
  std::string dead_letter_queue;
  /// The same for messages that were rejected, invalid or out of attempts, if they have nowhere
  /// else to go.
  std::string spare_queue;
  /// A message is dropped if the queue took one with its id less than this long ago.
  std::optional<Millis> duplicate_window;
  /// May be null.
  std::shared_ptr<const SchemaRule> schema;
  /// Older messages are dropped, from a queue of any kind.
  std::optional<Millis> retention;
  /// Takes the place of `Keeping::keep_for`.
  std::optional<Millis> keep_for;
  /// Messages that are short of attempts go to a consumer one at a time.
  bool isolates_suspects = false;

  bool operator==(const Handling&) const = default;
};

/// Rules that only an operator sets, so they are not stored with the queue.
struct QueueBounds {
  Handling handling;
  QuotaLimits quota;
  /// With other queues of the same host. May be null.
  std::shared_ptr<Quota> shared_quota;
  /// Of the queue as a list, in place of what its first push or pop says.
  std::optional<ListEnd> oldest_end;
  /// Takes the place of `LastResort::attempts`.
  std::optional<std::uint32_t> last_resort_attempts;
};

}  // namespace koine
