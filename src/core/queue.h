#pragma once

#include <absl/container/btree_map.h>
#include <boost/container/stable_vector.hpp>

#include <map>
#include <memory>
#include <vector>

#include "core/binding.h"
#include "core/bounds.h"
#include "core/consumer.h"
#include "core/key_holders.h"
#include "core/lane.h"
#include "core/list_types.h"
#include "core/meter.h"
#include "core/publishing.h"
#include "core/selection.h"
#include "filter/filter_set.h"

namespace koine {

struct AwaitingDispatch;
struct AwaitingLoader;
struct AsList;

/// The last time that a client asked a group for messages, settled by offset, or left.
struct LastVisit {
  WallTime time;
  ClientId client = 0;
  /// See `Party::door`.
  std::string_view door;
  bool was_leaving = false;
};

/// One independent pass over a queue.
struct Group : ListHook<AwaitingDispatch>, ListHook<AwaitingLoader> {
  Id id = 0;
  Queue* queue = nullptr;
  /// Empty for the work group.
  std::string name;
  bool durable = true;
  /// One for each partition.
  boost::container::stable_vector<Lane> lanes;
  /// If there are any, it gets only the messages that one of them takes.
  std::vector<Filter> filters;
  /// See `Topology::plan_groups`.
  bool is_planned = false;
  GroupRules rules;
  /// It is deleted then, or as soon after as it has no consumer.
  std::optional<WallTime> expiry;

  // Kept by `Roster` and `Dispatcher`.
  List<Consumer, InGroup> consumers;
  std::size_t consumer_count = 0;
  List<Consumer, InGroup> waiters;
  List<Consumer, Draining> draining;
  KeyHolders key_holders;
  /// In the order of their tastes, which puts the highest priority first.
  std::vector<std::unique_ptr<Selection>> selections;
  /// How many of them do not take every message.
  std::size_t selective_count = 0;
  /// Of the texts of their filters.
  std::size_t filter_bytes = 0;
  /// Of the selections, in their order. Made when it is needed.
  std::optional<FilterSet> filter_set;
  /// A selection has lost its last strict consumer since `Searcher` last looked.
  bool has_lost_strict = false;
  /// A consumer has given up ordering keys since then.
  bool has_freed_keys = false;
  std::uint64_t turns = 0;
  std::size_t next_lane = 0;
  /// Counted only for a work group whose queue has a rule about it.
  std::optional<std::uint64_t> ready_bytes;

  // For operators.
  LastVisit last_visit;
  /// When it last gave out or settled a message.
  WallTime last_moved_at;

  [[nodiscard]] std::uint64_t ready_count() const;
  [[nodiscard]] bool has_ready_consumer() const;
  /// Whether it may not want a message that enters its queue.
  [[nodiscard]] bool is_choosy() const {
    return !filters.empty() || (!consumers.empty() && consumers.front().spec.is_listener);
  }
  /// `effort` is what filters have spent on the message so far. Requires: it is choosy.
  [[nodiscard]] bool admits(const Codecs& codecs, const RawMessage& message,
                            std::uint64_t& effort) const;
  void add_ready_bytes(std::uint32_t size) {
    if (ready_bytes) *ready_bytes += size;
  }
  void remove_ready_bytes(std::uint32_t size) {
    if (ready_bytes) *ready_bytes -= size;
  }
  [[nodiscard]] bool is_keeper() const { return name == keeper_name; }
};

[[nodiscard]] std::vector<FilterSource> sources_of(std::span<const Filter> filters);

using Notes = std::map<std::string, std::string, std::less<>>;

struct Queue : Destination, ListHook<AsList> {
  Queue(Id its_id, std::string_view its_name, QueueSpec its_spec)
      : Destination(Kind::Queue, its_id, its_name), spec(std::move(its_spec)), rules(spec.rules) {}

  QueueSpec spec;
  boost::container::stable_vector<Partition> partitions;
  /// How many of them came after the queue was made, and so have ids that follow no pattern.
  std::uint32_t added_partition_count = 0;
  std::vector<std::unique_ptr<Group>> groups;

  /// See `record::QueueRetired`.
  bool is_retired = false;
  /// See `record::QueueMadeDurable`.
  bool was_made_durable = false;
  /// See `record::WorkBegun`.
  bool is_worked = false;
  /// A queue that has this has a group called `keeper_name`.
  std::optional<Keeping> keeping;
  ListState list;
  /// What doors keep about it. The core does not read them.
  Notes notes;
  /// The tickets of the delayed messages that are bound for it alone, and when each is due.
  absl::btree_map<Offset, WallTime> tickets;

  // No restart keeps the rest.

  /// As declared, with what a policy adds.
  QueueRules rules;
  // See `QueueBounds`.
  /// Null if there is nothing in it, as for most queues.
  std::unique_ptr<const Handling> own_handling;
  std::optional<std::uint32_t> last_resort_attempts;
  std::optional<ListEnd> fixed_oldest_end;
  /// See `TokenRule`. `tokens_for` is the length that its tokens stand for.
  bool has_tokens = false;
  std::int64_t tokens_for = 0;
  /// Null if it has none.
  std::unique_ptr<Quota> quota;
  /// By the text of their filter.
  std::map<std::string, std::multiset<std::int32_t>> listener_priorities;
  /// The connection of an exclusive queue; 0 while it has none.
  ClientId owner = 0;
  std::size_t next_partition = 0;
  /// Whether `Retention` may have work here, even with no consumer.
  bool is_watched = false;
  /// Whether `Ageing` looks after it, and whether that has a timer running.
  bool is_ageing = false;
  bool has_ageing_timer = false;
  Instant last_used;
  List<Pausable, Paused> paused;

  // For operators.
  Meter meter;
  /// What came with no exchange between, and what left.
  DoorCounts sent_by;
  DoorCounts delivered_to;
  WallTime last_arrival_at;
  /// Why the latest invalid message was so, and when it came.
  std::string last_violation;
  WallTime last_violation_at;

  [[nodiscard]] const Handling& handling() const {
    static const Handling none;
    return own_handling ? *own_handling : none;
  }
  /// Whether its dead letters go to the queue that `handling` names.
  [[nodiscard]] bool makes_dead_letter_queue() const {
    return !handling().dead_letter_queue.empty() && rules.dead_letter_exchange == "" &&
           rules.dead_letter_key == handling().dead_letter_queue;
  }

  /// It was made as a log, and its work group only keeps the oldest place for a first worker. No
  /// rule about length or dead letters holds for that group yet.
  [[nodiscard]] bool awaits_workers() const { return spec.implicit && keeping && !is_worked; }

  /// Whether it outlives the broker. Only then does anything wait for its records to be durable.
  [[nodiscard]] bool is_kept() const {
    return was_made_durable || (spec.durable && (!spec.exclusive || spec.outlives_owner));
  }
  [[nodiscard]] Group* work_group() const {
    return spec.kind == QueueKind::Work && !groups.empty() ? groups.front().get() : nullptr;
  }
  [[nodiscard]] bool has_doomed() const;
  void resume_publishers();
  /// Never the keeper.
  [[nodiscard]] Group* find_group(std::string_view group_name) const;
  [[nodiscard]] Group* find_any_group(std::string_view group_name) const;
  [[nodiscard]] std::size_t consumer_count() const;
};

/// The group that an operator means by the queue: its work group if that is in use or is all that
/// it has. Otherwise null.
[[nodiscard]] Group* main_group_of(const Queue& queue);
/// Whether it stands for clients, and does not only keep messages for later ones.
[[nodiscard]] bool is_for_clients(const Group& group);

}  // namespace koine
