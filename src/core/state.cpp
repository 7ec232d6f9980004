// Look-ups, and the records that change what exists. state_messages.cpp has the others.
#include "core/state.h"

#include <algorithm>

#include "core/group_notes.h"
#include "core/list_name.h"

namespace koine {
namespace {

template <typename Map, typename Key>
auto* find_in(const Map& map, const Key& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : std::to_address(found->second);
}

}  // namespace

Queue* State::find_queue(std::string_view name) const {
  return is_hidden_name(name) ? nullptr : find_list(name);
}
Queue* State::find_list(std::string_view name) const { return find_in(queues_by_name_, name); }
Queue* State::find_queue(Id id) const { return find_in(queues_, id); }
Exchange* State::find_exchange(std::string_view name) const {
  return find_in(exchanges_by_name_, name);
}
Exchange* State::find_exchange(Id id) const { return find_in(exchanges_, id); }
Partition* State::find_partition(Id id) const { return find_in(partitions_, id); }
Lane* State::find_lane(Id id) const { return find_in(lanes_, id); }

Destination* State::find_destination(Id id) const {
  if (Queue* queue = find_queue(id)) return queue->is_retired ? nullptr : queue;
  return find_exchange(id);
}

bool State::apply(const record::Record& record) {
  return std::visit([this](const auto& held) { return this->apply(held); }, record);
}

bool State::claim_ids(Id first, std::size_t count) {
  if (first + count <= first) return false;
  for (Id id = first; id < first + count; ++id) {
    if (partitions_.contains(id) || lanes_.contains(id) || exchanges_.contains(id)) return false;
  }
  next_id_ = std::max(next_id_, first + count);
  ++topology_version_;
  return true;
}

bool State::apply(const record::IdsRestored& record) {
  next_id_ = std::max(next_id_, record.next);
  return true;
}

bool State::apply(const record::QueueCreated& record) {
  const std::size_t count = record.spec.partitions;
  const bool is_for_delays = record.spec.kind == QueueKind::Delay;
  if (count > partitions_max ||
      (is_for_delays ? delay_queue_ != nullptr : queues_by_name_.contains(record.name)) ||
      !claim_ids(record.queue, count)) {
    return false;
  }
  auto queue = std::make_unique<Queue>(record.queue, record.name, record.spec);
  for (Id id = record.queue; id < record.queue + count; ++id) add_partition(*queue, id);
  (is_for_delays ? delay_queue_ : queues_by_name_[queue->name]) = queue.get();
  queues_[record.queue] = std::move(queue);
  return true;
}

void State::add_partition(Queue& queue, Id id) {
  const auto slot = static_cast<std::uint32_t>(queue.partitions.size());
  partitions_[id] = &queue.partitions.emplace_back(id, queue, slot, use_);
}

Lane& State::add_lane(Group& group, Id id) {
  Partition& partition = group.queue->partitions[group.lanes.size()];
  Lane& lane = group.lanes.emplace_back();
  lane.id = id;
  lane.group = &group;
  lane.partition = &partition;
  lanes_[id] = &lane;
  return lane;
}

bool State::apply(const record::PartitionAdded& record) {
  Queue* queue = find_queue(record.queue);
  if (queue == nullptr || queue == delay_queue_ || queue->partitions.size() == partitions_max ||
      record.lanes.size() != queue->groups.size()) {
    return false;
  }
  std::set<Id> ids(record.lanes.begin(), record.lanes.end());
  ids.insert(record.partition);
  if (ids.size() <= record.lanes.size() ||
      !std::ranges::all_of(ids, [this](Id id) { return claim_ids(id, 1); })) {
    return false;
  }
  add_partition(*queue, record.partition);
  ++queue->spec.partitions;
  ++queue->added_partition_count;
  for (std::size_t index = 0; index < record.lanes.size(); ++index) {
    add_lane(*queue->groups[index], record.lanes[index]);
  }
  return true;
}

bool State::apply(const record::QueueDeleted& record) {
  Queue* queue = find_queue(record.queue);
  if (queue == nullptr || queue == delay_queue_) return false;
  remove_bindings_to(*queue);
  for (const auto& group : queue->groups) {
    for (Lane& lane : group->lanes) {
      drop_amendments(lane, OffsetSet::everything);
      lanes_.erase(lane.id);
    }
  }
  for (const auto& [name, value] : queue->notes) remarks_size_ -= size_of_remark(name, value);
  for (Partition& partition : queue->partitions) {
    partition.index.erase(OffsetSet::everything);
    partitions_.erase(partition.id);
  }
  if (!queue->is_retired) give_up_name(*queue);
  queues_.erase(record.queue);
  ++topology_version_;
  return true;
}

bool State::apply(const record::QueueRetired& record) {
  Queue* queue = find_queue(record.queue);
  if (queue == nullptr || queue == delay_queue_ || queue->is_retired) return false;
  remove_bindings_to(*queue);
  give_up_name(*queue);
  queue->is_retired = true;
  ++topology_version_;
  return true;
}

// NOLINTNEXTLINE(readability-make-member-function-const): it changes a queue that the state owns.
bool State::apply(const record::QueueMadeDurable& record) {
  Queue* queue = find_queue(record.queue);
  if (queue == nullptr || queue->spec.exclusive) return false;
  queue->was_made_durable = true;
  return true;
}

// NOLINTNEXTLINE(readability-make-member-function-const): likewise.
bool State::apply(const record::QueueRulesChanged& record) {
  Queue* queue = find_queue(record.queue);
  if (queue == nullptr) return false;
  queue->rules = queue->spec.rules = record.rules;
  return true;
}

// NOLINTNEXTLINE(readability-make-member-function-const): likewise.
bool State::apply(const record::KeepingChanged& record) {
  Queue* queue = find_queue(record.queue);
  const auto is_valid = [](Millis time) { return time >= Millis(0) && time <= duration_max; };
  if (queue == nullptr || queue == delay_queue_ || queue->spec.kind == QueueKind::Log ||
      !is_valid(record.keeping.keep_for) || !is_valid(record.keeping.max_age.value_or(Millis()))) {
    return false;
  }
  queue->keeping = record.keeping;
  return true;
}

// NOLINTNEXTLINE(readability-make-member-function-const): likewise.
bool State::apply(const record::WorkBegun& record) {
  Queue* queue = find_queue(record.queue);
  if (queue == nullptr) return false;
  queue->is_worked = true;
  return true;
}

bool State::apply(const record::QueueNoted& record) {
  Queue* queue = find_queue(record.queue);
  if (queue == nullptr) return false;
  if (const auto old = queue->notes.find(record.name); old != queue->notes.end()) {
    remarks_size_ -= size_of_remark(old->first, old->second);
    queue->notes.erase(old);
  }
  if (record.value) {
    remarks_size_ += size_of_remark(record.name, *record.value);
    queue->notes.emplace(record.name, *record.value);
  }
  return true;
}

bool State::apply(const record::ListChanged& record) {
  Queue* queue = find_queue(record.queue);
  if (queue == nullptr || queue == delay_queue_ || queue->is_retired) return false;
  if (record.state.is_private) ++private_list_count_;
  if (queue->list.is_private) --private_list_count_;
  queue->list = record.state;
  return true;
}

bool State::apply(const record::ListRenamed& record) {
  Queue* queue = find_queue(record.queue);
  if (queue == nullptr || !queue->list.is_private || queues_by_name_.contains(record.name)) {
    return false;
  }
  queues_by_name_.erase(queue->name);
  queue->name = record.name;
  for (const Partition& partition : queue->partitions) partition.label = {};
  for (const auto& group : queue->groups) {
    for (const Lane& lane : group->lanes) lane.label = {};
  }
  queues_by_name_[queue->name] = queue;
  ++topology_version_;
  return true;
}

void State::give_up_name(Queue& queue) {
  queues_by_name_.erase(queue.name);
  if (std::exchange(queue.list, {}).is_private) --private_list_count_;
}

bool State::apply(const record::GroupCreated& record) {
  Queue* queue = find_queue(record.queue);
  if (queue == nullptr || !claim_ids(record.group, queue->partitions.size())) return false;
  Group& group = *queue->groups.emplace_back(std::make_unique<Group>());
  group.id = record.group;
  group.queue = queue;
  group.name = record.name;
  group.durable = record.spec.durable;
  for (Id id = group.id; id < group.id + queue->partitions.size(); ++id) {
    Lane& lane = add_lane(group, id);
    if (record.spec.start == GroupStart::Oldest) {
      lane.fresh = lane.partition->index.retained();
      if (record.spec.from > 0) lane.fresh.erase({0, record.spec.from});
    }
  }
  return true;
}

// NOLINTNEXTLINE(readability-make-member-function-const): it changes a group that the state owns.
bool State::apply(const record::GroupFiltered& record) {
  const Lane* first = find_lane(record.group);
  if (first == nullptr) return false;
  Group& group = *first->group;
  group.is_planned = record.is_planned;
  group.filters.clear();
  for (const FilterSource& source : record.filters) {
    if (source.language > FilterLanguage::Rule) return false;
    const Result<Filter> filter = Filter::compile(source);
    if (!filter) return false;
    group.filters.push_back(*filter);
  }
  return true;
}

// NOLINTNEXTLINE(readability-make-member-function-const): likewise.
bool State::apply(const record::GroupRulesChanged& record) {
  const Lane* first = find_lane(record.group);
  if (first == nullptr || record.rules.message_ttl > duration_max) return false;
  first->group->rules = record.rules;
  return true;
}

// NOLINTNEXTLINE(readability-make-member-function-const): likewise.
bool State::apply(const record::GroupExpirySet& record) {
  const Lane* first = find_lane(record.group);
  if (first == nullptr || first->group->name.empty()) return false;
  first->group->expiry = record.expiry;
  return true;
}

bool State::apply(const record::GroupDeleted& record) {
  const Lane* first = find_lane(record.group);
  if (first == nullptr) return false;
  Group* group = first->group;
  for (Lane& lane : group->lanes) {
    std::ignore = apply(record::Settled{lane.id, 0, lane.partition->index.end()});
    lanes_.erase(lane.id);
  }
  Notes& notes = group->queue->notes;
  const std::string prefix = group_note_prefix(group->name);
  for (auto it = notes.lower_bound(prefix); it != notes.end() && it->first.starts_with(prefix);
       it = notes.erase(it)) {
    remarks_size_ -= size_of_remark(it->first, it->second);
  }
  std::erase_if(group->queue->groups, [group](const auto& held) { return held.get() == group; });
  ++topology_version_;
  return true;
}

bool State::apply(const record::ExchangeCreated& record) {
  auto exchange = std::make_unique<Exchange>(record.exchange, record.name, record.spec);
  if (!exchange->matcher || exchanges_by_name_.contains(record.name) ||
      !claim_ids(record.exchange, 1)) {
    return false;
  }
  exchanges_by_name_[exchange->name] = exchange.get();
  exchanges_[record.exchange] = std::move(exchange);
  return true;
}

bool State::apply(const record::ExchangeDeleted& record) {
  Exchange* exchange = find_exchange(record.exchange);
  if (exchange == nullptr) return false;
  remove_bindings_to(*exchange);
  while (!exchange->outgoing.empty()) {
    const Binding& binding = exchange->outgoing.front();
    Destination& destination = *binding.destination;
    remove_binding(destination, destination.bindings.find({exchange->id, binding.key}));
  }
  exchanges_by_name_.erase(exchange->name);
  exchanges_.erase(record.exchange);
  ++topology_version_;
  return true;
}

bool State::apply(const record::Bound& record) {
  Exchange* source = find_exchange(record.exchange);
  Destination* destination = find_destination(record.destination);
  if (source == nullptr || destination == nullptr || record.key.size() > name_size_max ||
      !source->matcher->accepts(record.key, record.arguments)) {
    return false;
  }
  Binding& binding =
      destination->bindings.emplace(std::pair(source->id, std::string(record.key)), Binding{})
          ->second;
  binding.source = source;
  binding.destination = destination;
  binding.key = record.key;
  binding.arguments = record.arguments;
  source->outgoing.push_back(binding);
  source->matcher->add(binding);
  ++binding_count_;
  ++topology_version_;
  return true;
}

bool State::apply(const record::Unbound& record) {
  const record::Bound& bound = record.binding;
  Destination* destination = find_destination(bound.destination);
  if (destination == nullptr) return false;
  const auto binding = destination->find_binding(bound.exchange, bound.key, bound.arguments);
  if (binding == destination->bindings.end()) return false;
  remove_binding(*destination, binding);
  return true;
}

void State::remove_binding(Destination& destination, Destination::Bindings::iterator binding) {
  binding->second.source->matcher->remove(binding->second);
  destination.bindings.erase(binding);
  --binding_count_;
  ++topology_version_;
}

void State::remove_bindings_to(Destination& destination) {
  while (!destination.bindings.empty()) remove_binding(destination, destination.bindings.begin());
}

}  // namespace koine
