#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/bytes.h"
#include "journal/journal.h"
#include "message/value.h"

namespace koine {

/// Names a queue, partition, group, lane or exchange in one host, and is never used again.
using Id = std::uint64_t;
/// A message's place in its partition. Offsets are dense and never reused.
using Offset = std::uint64_t;
using ClientId = std::uint64_t;
using ConsumerId = std::uint64_t;

/// What depends on a record may leave the broker once the durable position has reached the
/// record's barrier. 0 waits for nothing.
using Barrier = Position;

/// For queues, groups, exchanges and routing keys.
inline constexpr std::size_t name_size_max = 255;
inline constexpr std::uint32_t partitions_max = 1024;

// The specs are stored field by field: see records.h.

enum class QueueKind : std::uint8_t {
  /// Has the work group from birth.
  Work,
  /// Has only named groups, and keeps nothing while it has none.
  Topic,
};

struct QueueSpec {
  QueueKind kind = QueueKind::Work;
  bool durable = true;
  /// Open to its creator's connection alone, and deleted with it.
  bool exclusive = false;
  /// Deleted when its last consumer leaves.
  bool auto_delete = false;
  /// Made because a client used its name, with no say in how.
  bool implicit = false;
  std::uint32_t partitions = 1;
  /// As declared, for comparing with a later declaration. The core does not read them.
  Table arguments;
};

enum class GroupStart : std::uint8_t { Next, Oldest };

struct GroupSpec {
  /// A group that is not durable is deleted when its last consumer leaves.
  bool durable = true;
  GroupStart start = GroupStart::Next;
};

enum class ExchangeType : std::uint8_t { Direct, Fanout, Topic, Headers };

struct ExchangeSpec {
  ExchangeType type = ExchangeType::Direct;
  bool durable = true;
  /// Deleted when its last binding is removed.
  bool auto_delete = false;
  bool internal = false;
  /// Takes the messages that this exchange routes nowhere.
  std::optional<std::string> alternate;
  /// As declared, for comparing with a later declaration. The core does not read them.
  Table arguments;
};

/// Names one delivery of one message. It goes stale when the message is leased again.
struct LeaseToken {
  Id lane = 0;
  Offset offset = 0;
  Epoch epoch = 0;
  std::uint32_t delivery = 0;
};

enum class Settlement : std::uint8_t {
  Accept,
  /// Back to the group, ahead of new messages.
  Release,
  /// Released, and counted against the message.
  Fail,
  /// Never to be delivered to this group again.
  Reject,
};

struct HostLimits {
  std::size_t queues = 100'000;
  std::size_t groups_per_queue = 10'000;
  std::size_t exchanges = 100'000;
  std::size_t bindings = 1'000'000;
  std::size_t consumers = 1'000'000;
  /// For message bodies: half for the newest, half for read-ahead.
  std::size_t cache_size = 32 * mebibyte;
  /// Publishers wait when this much is waiting for the next commit.
  std::size_t batch_size = 4 * mebibyte;
};

}  // namespace koine
