#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <array>
#include <map>
#include <memory>
#include <vector>

#include "base/list.h"
#include "core/amendment.h"
#include "core/arrangement.h"
#include "core/key_order.h"
#include "core/message_index.h"
#include "core/offset_set.h"
#include "core/party.h"

namespace koine {

struct Group;
struct Queue;

struct TimeMark {
  Offset offset = 0;
  WallTime time;
};

struct Watching;

/// A reader that waits at the end of a partition. Neither call may call back into the host.
class Watcher : public ListHook<Watching> {
 public:
  virtual ~Watcher() = default;

  /// `size` is that of the stored message. Returning false ends the wait.
  virtual bool on_appended(std::size_t size) = 0;
  /// The queue was deleted, which ended the wait.
  virtual void on_cancelled() = 0;
};

struct Partition {
  Partition(Id its_id, Queue& its_queue, std::uint32_t its_slot, SegmentUse& use)
      : id(its_id), queue(&its_queue), slot(its_slot), index(use) {}

  Id id;
  Queue* queue;
  /// Its place among the queue's partitions.
  std::uint32_t slot;
  MessageIndex index;
  /// In rising order. Only a log, and a queue that `Ageing` looks after, has these.
  std::vector<TimeMark> marks;

  // No restart keeps the rest.
  List<Watcher, Watching> watchers;
  /// What `read_log` has asked the loader for.
  std::vector<Run> loading;
  mutable HistoryLabel label;
};

/// What a consumer's protocol does about messages that fail, where the queue's rules are silent.
struct LastResort {
  /// Takes the dead letters, and is created with the first.
  std::string queue;
  /// A message that has failed this often is one.
  std::uint32_t attempts = 0;
};

/// A message that a group has been given and has not settled.
struct Taken {
  std::uint32_t deliveries = 0;
  std::uint32_t failures = 0;
  bool is_deferred = false;
  /// It is not delivered again before then.
  WallTime due;

  // No restart keeps the rest.

  WallTime first_delivered_at;
  bool leased = false;
  /// Set if its holder keeps its ordering key. See `KeyHolders::hash_of`.
  std::optional<std::uint16_t> key_hash;
  std::uint32_t body_size = 0;
  /// 0 for a pull. Without a lease, the consumer that it is to be resent to.
  ConsumerId holder = 0;
  /// Who was given it last, and when.
  ClientId client = 0;
  WallTime delivered_at;
  Instant deadline = never;
  /// That of its latest lease. May be null.
  std::shared_ptr<const LastResort> last_resort;
};

/// Kept by `Horizons`.
struct HorizonState {
  /// An earlier run of the broker may have delivered anything below this.
  Offset inherited = 0;
  Offset delivered_end = 0;
  Offset stride = 0;
  Barrier barrier = 0;
  Offset previous = 0;
  Barrier previous_barrier = 0;
  Instant last_delivery;
};

/// Kept by `Loader`.
struct ReadAheadState {
  /// The fresh messages that were last asked for.
  Run requested;
  std::size_t window_size = 0;
  std::size_t last_size = 0;
  bool loading = false;
};

/// Kept by `Retention`, so that an unchanged head is not read again.
struct CheckedHead {
  Offset offset = UINT64_MAX;
  WallTime expiry;
  bool is_aged = false;
};

struct WithOpenHorizon;
struct WithDoomed;

/// One group's progress through one partition. A message that the group has not settled is fresh,
/// taken or doomed.
struct Lane : ListHook<WithOpenHorizon>, ListHook<WithDoomed> {
  Id id = 0;
  Group* group = nullptr;
  Partition* partition = nullptr;
  /// Never leased.
  OffsetSet fresh;
  /// Null while they are in the order of their offsets.
  std::unique_ptr<Arrangement> arrangement;
  boost::unordered_flat_map<Offset, Taken> taken;
  // The taken messages that have no lease: those that are ready again, and the others.
  OffsetSet returned;
  OffsetSet deferred;
  OffsetSet backing_off;
  /// Of taken and doomed messages.
  std::map<Offset, Amendment> amendments;
  /// By reason. Null until the first, as most lanes never have any.
  std::unique_ptr<std::array<OffsetSet, death_reason_count>> doomed;
  Offset horizon = 0;

  /// Only in a queue that is ordered by key, once it has been served.
  std::unique_ptr<KeyOrder> key_order;
  HorizonState horizon_state;
  ReadAheadState read_ahead;
  CheckedHead checked_head;
  /// Since `Searcher` last looked.
  Offset lowest_newly_returned = UINT64_MAX;
  mutable HistoryLabel label;

  [[nodiscard]] std::uint32_t slot() const { return partition->slot; }
  [[nodiscard]] bool holds(Offset offset) const;
  /// The lowest offset that is ready or taken, or else the end of the partition.
  [[nodiscard]] Offset floor() const;
  [[nodiscard]] bool is_ready(Offset offset) const {
    return fresh.contains(offset) || returned.contains(offset);
  }
  [[nodiscard]] std::uint64_t ready_count() const { return fresh.size() + returned.size(); }
  /// With those that are backing off, which their clients cannot tell from leased ones.
  [[nodiscard]] std::uint64_t leased_count() const {
    return taken.size() - returned.size() - deferred.size();
  }
  /// Null if it has none.
  [[nodiscard]] const Amendment* amendment_of(Offset offset) const {
    const auto found = amendments.find(offset);
    return found == amendments.end() ? nullptr : &found->second;
  }
  /// Requires: a message is ready.
  [[nodiscard]] Offset next_ready() const {
    return returned.empty() ? first_fresh() : returned.first_run().first;
  }
  /// Requires: a message is fresh.
  [[nodiscard]] Offset first_fresh() const {
    return arrangement ? arrangement->first() : fresh.first_run().first;
  }
  /// Calls `visit(Run)` for the ready messages, in the order of delivery or against it, until it
  /// returns false. Then returns false too.
  template <typename Visit>
  bool for_each_ready(bool from_first, Visit visit) const {
    const auto visit_returned = [&] {
      return returned.for_each_run(OffsetSet::everything, from_first, visit);
    };
    const auto visit_fresh = [&] {
      return arrangement ? arrangement->for_each_run(fresh, from_first, visit)
                         : fresh.for_each_run(OffsetSet::everything, from_first, visit);
    };
    return from_first ? visit_returned() && visit_fresh() : visit_fresh() && visit_returned();
  }

  /// Requires: `offset` is higher than any before it.
  void append(Offset offset) {
    fresh.insert(Run::of(offset));
    if (arrangement) arrangement->append(offset);
  }
  /// Counts one more delivery. Null if the lane does not hold the message.
  Taken* take(Offset offset);
  void forget(Run run);
  /// Takes what this lane holds out of `offsets`, all of which lie in `within`.
  void subtract_from(OffsetSet& offsets, Run within) const;

 private:
  std::uint64_t erase_fresh(Run run);
};

}  // namespace koine
