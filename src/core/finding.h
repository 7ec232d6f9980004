#pragma once

#include <optional>
#include <string>

#include "core/queue.h"

namespace koine {

enum class ConsumerState : std::uint8_t {
  Ready,
  /// It holds as many unsettled messages as it has asked for.
  Full,
  /// It holds nothing, and has asked for nothing.
  NoCredit,
  /// Its client does not read what it is sent.
  NotReading,
  /// See `Consumer::rests_until`.
  Resting,
  /// Another is the queue's single active consumer.
  Standby,
};

[[nodiscard]] ConsumerState state_of(const Consumer& consumer);
/// Whether a client that pulls, or settles by offset, has come so lately that it is still at work.
[[nodiscard]] bool is_visited(const Group& group, WallTime now);

enum class Cause : std::uint8_t {
  DiskFull,
  /// The detail names the rule.
  PublishersBlocked,
  Dropping,
  InvalidMessages,
  DeadLettersBlocked,
  NoConsumer,
  IdleGroup,
  PrefetchFull,
  NoCredit,
  NotReading,
  Resting,
  NoFilterMatches,
  StrictPriority,
  SingleActive,
  /// The detail is the key.
  KeyBlocked,
  Unsettled,
  BackingOff,
  Delayed,
  Deferred,
  /// Clients come for its messages, and do not stay.
  Pulled,
  NoSubscription,
  Flowing,
  Empty,
};

/// One reason that messages wait. Its pointers, any of which may be null, are valid until the host
/// is next called.
struct Finding {
  Cause cause{};
  const Group* group = nullptr;
  /// The messages that it concerns.
  std::uint64_t count = 0;
  /// Who is responsible. A client that pulls is a party and no consumer.
  const Consumer* consumer = nullptr;
  const Party* party = nullptr;
  /// How many more consumers are so, or else are kept waiting by this one.
  std::size_t other_count = 0;
  std::optional<WallTime> since;
  std::optional<WallTime> until;
  std::string detail;
  /// The limit that has been reached, or how many messages were looked at to come to `count`, which
  /// may then be too low.
  std::uint64_t out_of = 0;
};

}  // namespace koine
