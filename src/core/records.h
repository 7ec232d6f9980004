#pragma once

#include <array>
#include <span>
#include <string_view>
#include <variant>

#include "core/identities.h"
#include "core/index_page.h"
#include "core/keys/change.h"
#include "core/list_types.h"
#include "core/offset_set.h"
#include "core/types.h"
#include "filter/filter.h"

// Every change to a host's durable state. A record is stored as its place in `Record` and then its
// fields in order, so both orders are the disk format. Views are borrowed.
namespace koine::record {

/// Its partitions take the ids from `queue` on.
struct QueueCreated {
  Id queue = 0;
  std::string_view name;
  QueueSpec spec;
};

struct QueueDeleted {
  Id queue = 0;
};

/// Its lanes, one for each partition, take the ids from `group` on.
struct GroupCreated {
  Id group = 0;
  Id queue = 0;
  /// Empty for the work group.
  std::string_view name;
  GroupSpec spec;
};

struct GroupDeleted {
  Id group = 0;
};

struct ExchangeCreated {
  Id exchange = 0;
  std::string_view name;
  ExchangeSpec spec;
};

struct ExchangeDeleted {
  Id exchange = 0;
};

struct Bound {
  Id exchange = 0;
  /// A queue or an exchange.
  Id destination = 0;
  std::string_view key;
  Table arguments;
};

struct Unbound {
  Bound binding;
};

struct Target {
  Id partition = 0;
  Offset offset = 0;
};

/// One stored message enters these partitions.
struct Published {
  Entry entry;
  std::span<const Target> targets;
};

/// A stored message was copied forward.
struct Moved {
  Position position = 0;
  std::span<const Target> targets;
};

/// Each of these messages was leased once more.
struct Delivered {
  Id lane = 0;
  Offset first = 0;
  std::uint64_t count = 0;
};

/// The lane's group is done with these messages.
struct Settled {
  Id lane = 0;
  Offset first = 0;
  std::uint64_t count = 0;
};

/// A release that counts against the message.
struct Failed {
  Id lane = 0;
  Offset offset = 0;
};

/// No offset from here on has left the broker. Any below it may have.
struct HorizonMoved {
  Id lane = 0;
  Offset horizon = 0;
};

/// These messages have left the group, and wait to be dead-lettered.
struct Doomed {
  Id lane = 0;
  Offset first = 0;
  std::uint64_t count = 0;
  DeathReason reason{};
};

/// The message at offset `ticket` of the delay queue is to be routed at `due`.
struct Delayed {
  WallTime due;
  Offset ticket = 0;
  /// The exchange or queue where its routing goes on; 0 to start at the message's own exchange.
  Id exchange = 0;

  auto operator<=>(const Delayed&) const = default;
};

struct Undelayed {
  Delayed delayed;
};

/// A log's message at `offset` arrived at `time`, and none before it arrived later.
struct TimeMarked {
  Id partition = 0;
  Offset offset = 0;
  WallTime time;
};

/// A log gave up its messages below `before`.
struct Trimmed {
  Id partition = 0;
  Offset before = 0;
};

/// The queue is deleted as far as clients can tell, and stays only until its dead letters have
/// left.
struct QueueRetired {
  Id queue = 0;
};

/// Although it was declared not to, the queue outlives the broker.
struct QueueMadeDurable {
  Id queue = 0;
};

/// From now on the group gets only what one of these takes, or everything if there are none.
struct GroupFiltered {
  Id group = 0;
  std::vector<FilterSource> filters;
  bool is_planned = false;
};

/// A queue took a message with an identity.
struct Remembered {
  Identities::Memory memory;
};

struct QueueRulesChanged {
  Id queue = 0;
  QueueRules rules;
};

struct QueueNoted {
  Id queue = 0;
  std::string_view name;
  /// Nothing removes the note.
  std::optional<std::string_view> value;
};

struct ListChanged {
  Id queue = 0;
  ListState state;
};

struct ListRenamed {
  Id queue = 0;
  std::string_view name;
};

/// The lane's last fresh message moves to just before or after another.
struct Placed {
  Id lane = 0;
  Offset offset = 0;
  Offset anchor = 0;
  bool goes_after = false;
};

using KeyChanged = keys::Change;

/// See `Settlement::Defer`.
struct Deferred {
  Id lane = 0;
  Offset offset = 0;
};

/// Replaces the message's `Amendment`.
struct Amended {
  Id lane = 0;
  Offset offset = 0;
  ByteView headers;
  std::string_view dead_letter_queue;
};

struct GroupRulesChanged {
  Id group = 0;
  GroupRules rules;
};

struct KeepingChanged {
  Id queue = 0;
  Keeping keeping;
};

/// The queue's work group has had its first consumer, or its first pull.
struct WorkBegun {
  Id queue = 0;
};

struct GroupExpirySet {
  Id group = 0;
  std::optional<WallTime> expiry;
};

/// Every retained message from here on is fresh again, unless it waits to be dead-lettered.
struct Rewound {
  Id lane = 0;
  Offset from = 0;
};

struct PartitionAdded {
  Id queue = 0;
  Id partition = 0;
  /// One for each of the queue's groups, oldest first.
  std::vector<Id> lanes;
};

/// After a failure, the message is not delivered again before `due`.
struct BackedOff {
  Id lane = 0;
  Offset offset = 0;
  WallTime due;
};

// The rest appear only in checkpoints.

/// The lane's fresh messages, in their order.
struct ArrangementRestored {
  Id lane = 0;
  std::vector<Run> runs;
};

struct IdsRestored {
  Id next = 0;
};

struct PartitionRestored {
  Id partition = 0;
  Offset end = 0;
};

struct PageRestored {
  Id partition = 0;
  std::uint64_t number = 0;
  /// The slots that hold no message, 64 to a word, lowest first.
  std::array<std::uint64_t, IndexPage::capacity / 64> dead{};
  ByteView packed;
};

struct FreshRestored {
  Id lane = 0;
  Offset first = 0;
  std::uint64_t count = 0;
};

struct TakenRestored {
  Id lane = 0;
  Offset offset = 0;
  std::uint32_t deliveries = 0;
  std::uint32_t failures = 0;
};

/// New kinds go at the end.
using Record =
    std::variant<QueueCreated, QueueDeleted, GroupCreated, GroupDeleted, ExchangeCreated,
                 ExchangeDeleted, Bound, Unbound, Published, Moved, Delivered, Settled, Failed,
                 HorizonMoved, Doomed, Delayed, Undelayed, TimeMarked, Trimmed, IdsRestored,
                 PartitionRestored, PageRestored, FreshRestored, TakenRestored, QueueRetired,
                 QueueMadeDurable, GroupFiltered, Remembered, QueueRulesChanged, QueueNoted,
                 ListChanged, ListRenamed, Placed, ArrangementRestored, KeyChanged, Deferred,
                 Amended, GroupRulesChanged, KeepingChanged, WorkBegun, GroupExpirySet, Rewound,
                 PartitionAdded, BackedOff>;

}  // namespace koine::record
