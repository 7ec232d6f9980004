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
/// Longer times to live and delays count as this, about 35 years.
inline constexpr Millis duration_max{std::int64_t{1} << 40};
inline constexpr std::size_t note_size_max = 260 * kibibyte;
/// For the headers that consumers have added to one message.
inline constexpr std::size_t amendment_size_max = 32 * kibibyte;
/// For all the notes and amendments of a host, which are in memory.
inline constexpr std::size_t remarks_size_max = 128 * mebibyte;
inline constexpr std::uint32_t partitions_max = 1024;
/// Different pairs of filter and priority among a group's consumers.
inline constexpr std::size_t selections_per_group_max = 10'000;

// The specs are stored field by field: see records.h.

enum class QueueKind : std::uint8_t {
  /// Has the work group from birth.
  Work,
  /// Has only named groups, and keeps nothing while it has none.
  Topic,
  /// Reading removes nothing. Each consumer has a group of its own, from where it likes.
  Log,
  /// The host's one nameless queue of delayed messages, whose offsets are their tickets.
  Delay,
};

/// How a message chooses its partition, and in which order partitions are served.
enum class PartitionOrder : std::uint8_t {
  RoundRobin,
  /// Partition n holds priority n, and the last holds all above. The highest is served first.
  Priority,
  /// Two partitions. The second holds priorities above 4, and has two turns in three.
  TwoToOne,
  /// As `RoundRobin`, and the messages of one ordering key leave in order, to one taker at a time.
  ByKey,
};

/// What a full queue does about one more message.
enum class Overflow : std::uint8_t { DropOldest, Refuse, RefuseAndDeadLetter };

enum class DeathReason : std::uint8_t { Rejected, Expired, Overflowed, DeliveryLimit, Invalid };
inline constexpr std::size_t death_reason_count = 5;

/// What becomes of a queue's messages. A policy may add to what was declared.
struct QueueRules {
  /// From its arrival in the queue. A message's own time to live counts if it is shorter.
  std::optional<Millis> message_ttl;
  /// The queue is deleted after this long with no consumer, pull or declaration.
  std::optional<Millis> unused_ttl;
  /// Of the work group's ready messages and their bodies. A log has only `max_bytes`.
  std::optional<std::uint64_t> max_messages;
  std::optional<std::uint64_t> max_bytes;
  /// Older messages are dropped, never dead-lettered.
  std::optional<Millis> max_age;
  std::optional<Overflow> overflow;
  /// May be empty, for the queue that the key names.
  std::optional<std::string> dead_letter_exchange;
  std::optional<std::string> dead_letter_key;
  /// A message is dead-lettered when it comes back after more deliveries than this.
  std::optional<std::uint32_t> delivery_limit;
  /// Publishers that can be paused are, from above the first number of ready bytes to the second.
  std::optional<std::uint64_t> pause_above_bytes;
  std::optional<std::uint64_t> resume_at_bytes;

  bool operator==(const QueueRules&) const = default;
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
  PartitionOrder order = PartitionOrder::RoundRobin;
  /// Only the oldest consumer of each group is served.
  bool single_active = false;
  /// Although exclusive, it stays when its connection goes, for the next to declare it.
  bool outlives_owner = false;
  QueueRules rules;
};

/// Then a work group that has never been used gives up what the named groups have settled.
inline constexpr Millis unworked_time = std::chrono::hours(24);

/// How long a queue keeps messages for readers that come later, counted from their arrival.
struct Keeping {
  /// Until then a message stays although every group has settled it. While nobody but passing
  /// readers has come, it stays after that too.
  Millis keep_for{};
  /// Then it goes, settled or not.
  std::optional<Millis> max_age;
  /// Nobody chose `max_age`, so it leaves alone what a work group in use holds.
  bool spares_work = true;
  /// Past this size of bodies in a partition, the oldest go, settled or not, but never the last.
  std::optional<std::uint64_t> partition_bytes;

  bool operator==(const Keeping&) const = default;
};

/// The group that holds a queue's messages for `Keeping`. No client can reach it.
inline constexpr std::string_view keeper_name = "$kept";

enum class GroupStart : std::uint8_t { Next, Oldest };

struct GroupSpec {
  /// A group that is not durable is deleted when its last consumer leaves.
  bool durable = true;
  GroupStart start = GroupStart::Next;
  /// With `Oldest`, the offsets below this are left out.
  Offset from = 0;
};

/// What becomes of one group's messages, beside what the queue's rules say.
struct GroupRules {
  std::optional<Millis> message_ttl;
  /// The queue that takes what expires, if the group's own queue has no dead-letter exchange.
  std::optional<std::string> expired_to;

  bool operator==(const GroupRules&) const = default;
};

enum class ExchangeType : std::uint8_t {
  Direct,
  Fanout,
  Topic,
  Headers,
  /// A binding's key is a regular expression, to be found anywhere in the message's key.
  Pattern,
  /// A binding's key is its weight. Like messages go to the same one destination.
  ConsistentHash,
};

/// What a consistent-hash exchange hashes.
enum class HashSource : std::uint8_t { Key, Header, MessageId, CorrelationId, Timestamp };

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
  /// Routes a message only after the milliseconds in its `x-delay` header.
  bool delays = false;
  HashSource hash_source = HashSource::Key;
  std::string hash_header;
};

/// Names one delivery of one message. It goes stale when the message is leased again.
struct LeaseToken {
  Id lane = 0;
  Offset offset = 0;
  Epoch epoch = 0;
  std::uint32_t delivery = 0;
};

/// Names one message of a queue.
struct Place {
  /// The partition of the messages that are delayed, whose offsets are their tickets.
  static constexpr std::uint32_t delayed = partitions_max;

  std::uint32_t partition = 0;
  Offset offset = 0;

  auto operator<=>(const Place&) const = default;
};

enum class Settlement : std::uint8_t {
  Accept,
  /// Back to the group, ahead of new messages.
  Release,
  /// Released, and counted against the message.
  Fail,
  /// Back to the consumer that holds it, if that is still there.
  Resend,
  /// Dead-lettered, or dropped if the queue has nowhere for that.
  Reject,
  /// Set aside for good: from now on it is given only to whoever asks for it by its place.
  Defer,
};

struct HostLimits {
  std::size_t queues = 100'000;
  /// Queues that are only lists, which do not count as queues.
  std::size_t lists = 200'000;
  std::size_t groups_per_queue = 10'000;
  /// Pairs of a group and a partition, each of which takes about 600 bytes.
  std::size_t lanes = 1'000'000;
  std::size_t exchanges = 100'000;
  std::size_t bindings = 1'000'000;
  std::size_t consumers = 1'000'000;
  /// For message bodies: half for the newest, half for read-ahead.
  std::size_t cache_size = 32 * mebibyte;
  /// For the key space, by its estimate. Doors refuse to add to one that is larger.
  std::size_t key_space_size = 256 * mebibyte;
  /// Publishers wait when this much is waiting for the next commit.
  std::size_t batch_size = 4 * mebibyte;
  /// For what has lately happened to messages. 0 remembers nothing.
  std::size_t history_size = 16 * mebibyte;
};

/// How often those who read a group without being its consumers must show themselves.
inline constexpr Millis visit_interval = std::chrono::seconds(30);

[[nodiscard]] inline bool is_valid_name(std::string_view name) {
  return !name.empty() && name.size() <= name_size_max;
}

}  // namespace koine
