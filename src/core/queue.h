#pragma once

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "core/binding.h"
#include "core/consumer.h"
#include "core/lane.h"
#include "core/publishing.h"

namespace koine {

struct AwaitingDispatch;
struct AwaitingLoader;

/// One independent pass over a queue.
struct Group : ListHook<AwaitingDispatch>, ListHook<AwaitingLoader> {
  Id id = 0;
  Queue* queue = nullptr;
  /// Empty for the work group.
  std::string name;
  bool durable = true;
  /// One for each partition.
  std::vector<Lane> lanes;

  // Kept by `Roster` and `Dispatcher`.
  List<Consumer, InGroup> consumers;
  std::size_t consumer_count = 0;
  /// The consumers that may be ready, by priority, each line in the order of its turns.
  std::map<std::int32_t, List<Consumer, InLine>, std::greater<>> lines;
  std::size_t next_lane = 0;
  /// Whether any consumer has passed over a message.
  bool has_cursors = false;
  /// Counted only for a work group whose queue has a rule about it.
  std::optional<std::uint64_t> ready_bytes;

  [[nodiscard]] std::uint64_t ready_count() const;
  void add_ready_bytes(std::uint32_t size) {
    if (ready_bytes) *ready_bytes += size;
  }
  void remove_ready_bytes(std::uint32_t size) {
    if (ready_bytes) *ready_bytes -= size;
  }
  [[nodiscard]] std::size_t slot_of(const Lane& lane) const { return lane.id - id; }
};

struct Queue : Destination {
  Queue(Id its_id, std::string_view its_name, QueueSpec its_spec)
      : Destination(Kind::Queue, its_id, its_name), spec(std::move(its_spec)), rules(spec.rules) {}

  const QueueSpec spec;
  std::vector<Partition> partitions;
  std::vector<std::unique_ptr<Group>> groups;

  /// See `record::QueueRetired`.
  bool is_retired = false;

  // No restart keeps the rest.

  /// As declared, with what a policy adds.
  QueueRules rules;
  /// The connection of an exclusive queue; 0 while it has none.
  ClientId owner = 0;
  std::size_t next_partition = 0;
  /// Whether `Retention` may have work here, even with no consumer.
  bool is_watched = false;
  Instant last_used;
  List<Pausable, Paused> paused;

  /// Whether it outlives the broker. Only then does anything wait for its records to be durable.
  [[nodiscard]] bool is_kept() const {
    return spec.durable && (!spec.exclusive || spec.outlives_owner);
  }
  [[nodiscard]] Group* work_group() const {
    return spec.kind == QueueKind::Work && !groups.empty() ? groups.front().get() : nullptr;
  }
  [[nodiscard]] bool has_doomed() const;
  void resume_publishers();
  [[nodiscard]] Group* find_group(std::string_view group_name) const;
  [[nodiscard]] std::size_t consumer_count() const;
};

}  // namespace koine
