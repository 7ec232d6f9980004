#pragma once

#include <absl/container/btree_set.h>
#include <boost/unordered/unordered_flat_map.hpp>

#include <map>
#include <memory>

#include "base/string_map.h"
#include "core/exchange.h"
#include "core/keys/key_space.h"
#include "core/queue.h"
#include "core/records.h"

namespace koine {

/// All that a host keeps across a restart. Only records change it, and a live broker and a
/// recovering one apply them with this same code.
class State {
 public:
  explicit State(std::size_t segment_size) : use_(segment_size) {}

  // Each returns false if the record contradicts the state. It then does no harm, but may have
  // been applied in part.
  [[nodiscard]] bool apply(const record::Record& record);
  [[nodiscard]] bool apply(const record::Published& record);
  [[nodiscard]] bool apply(const record::Delivered& record);
  [[nodiscard]] bool apply(const record::Settled& record);

  // Each gives null if there is none.
  [[nodiscard]] Queue* find_queue(std::string_view name) const;
  [[nodiscard]] Queue* find_queue(Id id) const;
  /// Also by a hidden name.
  [[nodiscard]] Queue* find_list(std::string_view name) const;
  [[nodiscard]] Exchange* find_exchange(std::string_view name) const;
  [[nodiscard]] Exchange* find_exchange(Id id) const;
  [[nodiscard]] Destination* find_destination(Id id) const;
  [[nodiscard]] Partition* find_partition(Id id) const;
  [[nodiscard]] Lane* find_lane(Id id) const;

  [[nodiscard]] const std::map<Id, std::unique_ptr<Queue>>& queues() const { return queues_; }
  [[nodiscard]] const std::map<Id, std::unique_ptr<Exchange>>& exchanges() const {
    return exchanges_;
  }
  /// Null until a message is first delayed.
  [[nodiscard]] Queue* delay_queue() const { return delay_queue_; }
  /// Soonest first.
  [[nodiscard]] const absl::btree_set<record::Delayed>& delayed() const { return delayed_; }
  [[nodiscard]] std::size_t named_queue_count() const {
    return queues_by_name_.size() - private_list_count_;
  }
  [[nodiscard]] std::size_t private_list_count() const { return private_list_count_; }
  [[nodiscard]] std::size_t binding_count() const { return binding_count_; }
  /// An estimate of the memory of all notes and amendments.
  [[nodiscard]] std::size_t lane_count() const { return lanes_.size(); }
  [[nodiscard]] std::size_t remarks_size() const { return remarks_size_; }
  [[nodiscard]] Id next_id() const { return next_id_; }
  /// Changes whenever a message might be routed differently.
  [[nodiscard]] std::uint64_t topology_version() const { return topology_version_; }
  /// For a change that is not stored, such as a policy's alternate exchange.
  void invalidate_routes() { ++topology_version_; }
  [[nodiscard]] SegmentUse& use() { return use_; }
  [[nodiscard]] Identities& identities() { return identities_; }
  [[nodiscard]] const Identities& identities() const { return identities_; }
  [[nodiscard]] keys::KeySpace& keys() { return keys_; }

 private:
  bool apply(const record::QueueCreated& record);
  bool apply(const record::QueueDeleted& record);
  bool apply(const record::QueueRetired& record);
  bool apply(const record::QueueMadeDurable& record);
  bool apply(const record::QueueRulesChanged& record);
  bool apply(const record::QueueNoted& record);
  bool apply(const record::KeepingChanged& record);
  bool apply(const record::WorkBegun& record);
  bool apply(const record::PartitionAdded& record);
  bool apply(const record::ListChanged& record);
  bool apply(const record::ListRenamed& record);
  bool apply(const record::GroupCreated& record);
  bool apply(const record::GroupFiltered& record);
  bool apply(const record::GroupRulesChanged& record);
  bool apply(const record::GroupExpirySet& record);
  bool apply(const record::GroupDeleted& record);
  bool apply(const record::ExchangeCreated& record);
  bool apply(const record::ExchangeDeleted& record);
  bool apply(const record::Bound& record);
  bool apply(const record::Unbound& record);
  bool apply(const record::Moved& record);
  bool apply(const record::Placed& record);
  bool apply(const record::Rewound& record);
  bool apply(const record::Failed& record);
  bool apply(const record::BackedOff& record);
  bool apply(const record::Deferred& record);
  bool apply(const record::Amended& record);
  bool apply(const record::HorizonMoved& record);
  bool apply(const record::Doomed& record);
  bool apply(const record::Delayed& record);
  bool apply(const record::Undelayed& record);
  bool apply(const record::Remembered& record);
  bool apply(const record::TimeMarked& record);
  bool apply(const record::Trimmed& record);
  bool apply(const record::KeyChanged& record) { return keys_.apply(record); }
  bool apply(const record::IdsRestored& record);
  bool apply(const record::PartitionRestored& record);
  bool apply(const record::PageRestored& record);
  bool apply(const record::FreshRestored& record);
  bool apply(const record::ArrangementRestored& record);
  bool apply(const record::TakenRestored& record);

  /// Fails if any of the ids is in use.
  bool claim_ids(Id first, std::size_t count);

  [[nodiscard]] static std::size_t size_of_remark(std::string_view first, std::string_view second) {
    constexpr std::size_t overhead = 128;
    return overhead + first.size() + second.size();
  }
  void add_partition(Queue& queue, Id id);
  Lane& add_lane(Group& group, Id id);
  void drop_amendments(Lane& lane, Run run);
  void give_up_name(Queue& queue);
  void remove_binding(Destination& destination, Destination::Bindings::iterator binding);
  void remove_bindings_to(Destination& destination);

  SegmentUse use_;
  std::map<Id, std::unique_ptr<Exchange>> exchanges_;
  std::map<Id, std::unique_ptr<Queue>> queues_;
  StringMap<Queue*> queues_by_name_;
  StringMap<Exchange*> exchanges_by_name_;
  boost::unordered_flat_map<Id, Partition*> partitions_;
  boost::unordered_flat_map<Id, Lane*> lanes_;
  Queue* delay_queue_ = nullptr;
  absl::btree_set<record::Delayed> delayed_;
  Identities identities_;
  keys::KeySpace keys_;
  std::size_t binding_count_ = 0;
  std::size_t private_list_count_ = 0;
  std::size_t remarks_size_ = 0;
  Id next_id_ = 1;
  std::uint64_t topology_version_ = 1;
};

}  // namespace koine
