#pragma once

#include <limits>
#include <optional>
#include <set>

#include "base/list.h"
#include "core/lane.h"
#include "core/party.h"
#include "core/stored_message.h"
#include "core/types.h"
#include "filter/filter.h"

namespace koine {

struct Group;
struct Selection;

/// One message on its way out. Its views last only for the call that shows it.
struct Delivery {
  RawMessage message;
  WallTime stored_at;
  /// Settles the message, unless the consumer settles on delivery.
  LeaseToken lease;
  /// It may have been delivered before. After a crash this can be so with `failures` at 0 and
  /// `lease.delivery` at 1.
  bool redelivered = false;
  std::uint32_t failures = 0;
  Barrier barrier = 0;
  const QueueSpec* queue = nullptr;
  /// Whether its queue outlives the broker.
  bool is_kept = false;
  /// For `decode_trail`.
  ByteView trail;
  std::string_view ordering_key;
  /// Since the broker started.
  WallTime first_delivered_at;
  Place place;
  bool is_deferred = false;
  /// For `decode_amended_headers`.
  ByteView amended_headers;
};

/// Where a consumer's messages go. None of these may call back into the host.
class Sink {
 public:
  virtual ~Sink() = default;

  /// After a false, the sink is asked again only once its consumer has been woken.
  [[nodiscard]] virtual bool is_ready() = 0;
  /// Returning false leaves the message in its place, and counts as not being ready.
  [[nodiscard]] virtual bool deliver(const Delivery& delivery) = 0;
  /// The queue or the group was deleted, and the consumer with it.
  virtual void on_cancelled() = 0;
  /// Answers `Roster::drain`: the sink is ready, and there is nothing more for it now.
  virtual void on_drained() {}

  /// Whose it is. May be null.
  [[nodiscard]] virtual Party* party() { return nullptr; }
  /// Whether its client has left so much unread that it is given no more.
  [[nodiscard]] virtual bool is_backed_up() { return false; }
};

/// A client that waits to pull. It takes its turn among the consumers, but is not counted as one.
class Waiter {
 public:
  virtual ~Waiter() = default;

  /// A message is ready. This may call back into the host, to take it and to stop waiting. A waiter
  /// that goes on waiting is asked again a little later.
  virtual void on_turn() = 0;
  /// The queue was deleted or renamed, which ended the wait. Must not call back into the host.
  virtual void on_cancelled() = 0;
};

/// How messages are taken, by a consumer or by a pull.
struct TakeSpec {
  /// Empty for the work group.
  std::string group;
  bool settle_on_delivery = false;
  /// A lease that is not settled in this time is released, and counts against the message.
  std::optional<Duration> lease_duration;
  /// Pulls that have the same one, other than 0, may take several messages of an ordering key.
  std::uint64_t taker = 0;
  /// May be null.
  std::shared_ptr<const LastResort> last_resort;
};

/// What a consumer does about ordering keys, in a queue that is not ordered by them. Any consumer
/// leaves alone the keys that others hold.
enum class KeyUse : std::uint8_t {
  None,
  /// It holds each key that it is given a message of, until it leaves.
  Keeps,
  /// It holds `ConsumerSpec::key` from the start, and takes nothing else.
  Locks,
  /// It is offered only messages that have a key, so that it can choose one to lock.
  Seeks,
};

/// How much a consumer may have unsettled. The last message may overshoot `bytes`.
struct Credit {
  static constexpr std::uint64_t unlimited = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t messages = unlimited;
  std::uint64_t bytes = unlimited;
};

/// Where a consumer of a log begins.
struct LogStart {
  enum class Kind : std::uint8_t { Next, Last, AtOffset, AtTime };
  Kind kind = Kind::Next;
  Offset offset = 0;
  WallTime time;
};

struct ConsumerSpec {
  TakeSpec take;
  Credit credit;
  /// A consumer gets messages only while all of a higher priority are full.
  std::int32_t priority = 0;
  /// The only consumer of its group.
  bool exclusive = false;
  /// It is not given the messages that this client published with `PublishOptions::origin`.
  ClientId not_from = 0;
  LogStart log_start;
  /// Messages that no consumer of a durable group takes are put aside; any other group drops them.
  Filter filter;
  /// While it is full, the messages that it takes wait rather than go to a lower priority.
  bool is_strict = false;
  /// Its group gets a message only if, at that instant, it has a listener that takes it, that has
  /// any credit, and whose priority is the highest among the queue's listeners with that filter.
  bool is_listener = false;
  KeyUse key_use = KeyUse::None;
  /// Requires: a consumer that locks one has no filter.
  std::string key;
  /// On arrival it gets a share of the keys that others keep. See `KeyHolders::deal_in`.
  bool shares_keys = false;
  /// It takes messages from this partition alone.
  std::optional<std::uint32_t> partition;
  /// What its client calls it. May be empty.
  std::string name;
};

/// A group that an operator has asked for.
struct GroupPlan {
  /// Empty for the work group.
  std::string name;
  /// If there are any, it gets only the messages that one of them takes.
  std::vector<Filter> filters;
};

struct InGroup;
struct InLine;
struct Draining;

struct Consumer : ListHook<InGroup>, ListHook<InLine>, ListHook<Draining> {
  ConsumerId id = 0;
  ConsumerSpec spec;
  Group* group = nullptr;
  Sink* sink = nullptr;
  /// If set, it is told of its turn, and the sink is given nothing.
  Waiter* waiter = nullptr;
  std::uint64_t unsettled_messages = 0;
  std::uint64_t unsettled_bytes = 0;
  Selection* selection = nullptr;
  /// Among equals, whoever has the lowest is next.
  std::uint64_t last_turn = 0;
  /// Of a listener: those of all that share its filter, its own included.
  std::multiset<std::int32_t>* listener_priorities = nullptr;
  /// It is passed over until then. Kept by `Leases`.
  std::optional<Instant> rests_until;
  /// The lanes and offsets of the messages that it does not want again.
  std::set<std::pair<Id, Offset>> shunned;

  // For operators.
  /// May be null.
  Party* party = nullptr;
  std::uint64_t delivered_count = 0;
  WallTime since;
  /// When it last was given a message or gave one up, or else `since`.
  WallTime last_active_at;
  mutable HistoryLabel label;

  [[nodiscard]] bool has_credit() const {
    return unsettled_messages < spec.credit.messages && unsettled_bytes < spec.credit.bytes &&
           !rests_until;
  }
};

}  // namespace koine
