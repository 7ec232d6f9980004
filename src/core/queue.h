#pragma once

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "core/binding.h"
#include "core/consumer.h"
#include "core/lane.h"

namespace koine {

struct AwaitingDispatch;

/// One independent pass over a queue.
struct Group : ListHook<AwaitingDispatch> {
  Id id = 0;
  Queue* queue = nullptr;
  /// Empty for the work group.
  std::string name;
  bool durable = true;
  /// One for each partition.
  std::vector<Lane> lanes;

  // Kept by `Dispatcher`.
  List<Consumer, InGroup> consumers;
  std::size_t consumer_count = 0;
  /// The consumers that may be ready, by priority, each line in the order of its turns.
  std::map<std::int32_t, List<Consumer, InLine>, std::greater<>> lines;
  std::size_t next_lane = 0;

  [[nodiscard]] std::uint64_t ready_count() const;
};

struct Queue : Destination {
  Queue(Id its_id, std::string_view its_name, QueueSpec its_spec)
      : Destination(Kind::Queue, its_id, its_name), spec(std::move(its_spec)) {}

  const QueueSpec spec;
  std::vector<Partition> partitions;
  std::vector<std::unique_ptr<Group>> groups;

  /// The connection of an exclusive queue.
  ClientId owner = 0;
  std::size_t next_partition = 0;

  /// Whether it outlives the broker. Only then does anything wait for its records to be durable.
  [[nodiscard]] bool is_kept() const { return spec.durable && !spec.exclusive; }
  [[nodiscard]] Group* find_group(std::string_view group_name) const;
  [[nodiscard]] std::size_t consumer_count() const;
};

}  // namespace koine
