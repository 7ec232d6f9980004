#include "tools/data/mender.h"

#include "core/record_codec.h"
#include "core/stored_message.h"

namespace koine::data {
namespace {

/// Stands for a hole of unknown size. It is more than ten terabytes of log could give out.
constexpr std::uint64_t unseen_max = std::uint64_t{1} << 40;

std::string rescue_name(Id queue) { return "koine.rescued." + std::to_string(queue); }

}  // namespace

Result<void> Mender::replay(ByteView records) {
  std::size_t contradictions = 0;
  const Result<void> read = record::read_each(records, [&](const record::Record& record) {
    if (has_holes_) {
      std::visit([this](const auto& held) { this->mend(held); }, record);
    } else if (!apply(record)) {
      ++contradictions;
    }
    return true;
  });
  KOINE_TRY(read);
  if (contradictions > 0) return Failure{"a record contradicts the ones before it"};
  return {};
}

void Mender::skip_hole(std::optional<std::uint64_t> size) {
  has_holes_ = true;
  for (const auto& [id, queue] : state_.queues()) {
    for (const Partition& partition : queue->partitions) {
      Harm& harm = harm_[partition.id];
      harm.suspect_end = partition.index.end();
      harm.unseen += size ? *size / stored_size_min : unseen_max;
    }
  }
}

std::string Mender::name_of(const Queue& queue) const {
  // A deleted queue gives up its name at once, but stays until its dead letters have left.
  if (state_.find_list(queue.name) != &queue) return rescue_name(queue.id);
  const auto renamed = names_.find(queue.id);
  return renamed == names_.end() ? queue.name : renamed->second;
}

bool Mender::is_rescued(const Queue& queue) const {
  const bool is_renamed = names_.contains(queue.id) || state_.find_list(queue.name) != &queue;
  return is_renamed && &queue != state_.delay_queue() && name_of(queue) == rescue_name(queue.id);
}

void Mender::apply_change(const record::Record& record) {
  if (!apply(record)) ++dropped_changes_;
}

std::string Mender::claim_name(Id queue, std::string_view name) {
  // A hole took the deletion of any queue that still has this name, so that one steps aside.
  for (auto& [id, held] : names_) {
    if (held == name) held = rescue_name(id);
  }
  names_.erase(queue);
  const Queue* namesake = state_.find_list(name);
  if (namesake == nullptr || namesake->id == queue) return std::string(name);
  names_.try_emplace(namesake->id, rescue_name(namesake->id));
  names_[queue] = name;
  return rescue_name(queue);
}

void Mender::mend(const record::QueueCreated& record) {
  const std::string name = claim_name(record.queue, record.name);
  apply_change(record::QueueCreated{record.queue, name, record.spec});
}

void Mender::mend(const record::ListRenamed& record) {
  const Queue* queue = state_.find_queue(record.queue);
  if (queue == nullptr || !queue->list.is_private) {
    ++dropped_changes_;
    return;
  }
  const std::string name = claim_name(record.queue, record.name);
  if (name != queue->name) apply_change(record::ListRenamed{record.queue, name});
}

void Mender::mend(const record::KeyChanged& record) {
  if (apply(record)) return;
  // A hole took the deletion of whatever is in the way of a rename, or of a new value.
  const auto* renamed = std::get_if<keys::Renamed>(&record.effect);
  const bool needs_room = renamed != nullptr ? state_.keys().find(record.key) != nullptr
                                             : keys::Value().apply(record.effect);
  if (needs_room) {
    const keys::Key key{record.key.space, renamed != nullptr ? renamed->to : record.key.name};
    std::ignore = apply(record::KeyChanged{key, keys::Erased{}});
  }
  apply_change(record);
}

void Mender::mend(const record::GroupCreated& record) {
  const Queue* queue = state_.find_queue(record.queue);
  if (const Group* namesake = queue != nullptr ? queue->find_any_group(record.name) : nullptr) {
    apply_change(record::GroupDeleted{namesake->id});
  }
  apply_change(record);
}

void Mender::mend(const record::PartitionAdded& record) {
  // Lanes go by the order of the groups, and a hole may have made or deleted any but the work
  // group.
  record::PartitionAdded added{record.queue, record.partition};
  if (const Queue* queue = state_.find_queue(record.queue)) {
    for (const auto& group : queue->groups) {
      const bool is_known = group.get() == queue->work_group() && !record.lanes.empty();
      added.lanes.push_back(is_known ? record.lanes.front() : next_made_up_id_++);
      harm_[record.partition].lacks_settlements |= !is_known;
    }
  }
  apply_change(added);
}

void Mender::mend(const record::KeepingChanged& record) {
  if (!apply(record)) return;
  const Queue& queue = *state_.find_queue(record.queue);
  if (queue.find_any_group(keeper_name) == nullptr) {
    add_group(queue, keeper_name, {.start = GroupStart::Oldest});
  }
}

void Mender::mend(const record::ExchangeCreated& record) {
  if (const Exchange* namesake = state_.find_exchange(record.name)) {
    apply_change(record::ExchangeDeleted{namesake->id});
  }
  apply_change(record);
}

void Mender::mend(const record::Bound& record) { apply_change(record); }

void Mender::mend(const record::Published& record) {
  for (const auto [id, offset] : record.targets) {
    Partition* partition = state_.find_partition(id);
    if (partition == nullptr) partition = rescue(id);
    if (partition == nullptr) continue;
    const Queue& queue = *partition->queue;
    // A topic takes a message only while it has a group.
    if (queue.spec.kind == QueueKind::Topic && queue.groups.empty()) add_group(queue, "rescued");
    reach(*partition, offset);
    harm_[id].unseen = 0;
    if (is_rescued(queue) || harm_[id].lacks_settlements) harm_[id].suspect_end = offset + 1;
  }
  std::ignore = apply(record);
}

void Mender::mend(const record::Delivered& record) {
  Lane* lane = state_.find_lane(record.lane);
  if (lane == nullptr) return;
  // Without that record, the work group would give up in time what it has not had.
  if (lane->group->name.empty()) std::ignore = apply(record::WorkBegun{lane->group->queue->id});
  reach(*lane->partition, record.first + record.count);
  std::ignore = apply(record);
}

void Mender::mend(const record::Settled& record) {
  Lane* lane = state_.find_lane(record.lane);
  if (lane == nullptr) return;
  const Run run{record.first, record.first + record.count};
  reach(*lane->partition, run.end);
  const Queue& queue = *lane->group->queue;
  if (apply(record) && queue.spec.kind != QueueKind::Log && queue.groups.size() == 1) {
    harm_[lane->partition->id].lost.erase(run);
  }
}

void Mender::mend(const record::Doomed& record) {
  Lane* lane = state_.find_lane(record.lane);
  if (lane == nullptr) return;
  reach(*lane->partition, record.first + record.count);
  std::ignore = apply(record);
}

Partition* Mender::rescue(Id partition) {
  const std::string name = rescue_name(partition);
  if (!apply(record::QueueCreated{partition, name})) return nullptr;
  names_[partition] = name;
  // Which lanes were its own cannot be told, so no settlement counts: better twice than never.
  add_group(*state_.find_queue(partition), "");
  return state_.find_partition(partition);
}

void Mender::add_group(const Queue& queue, std::string_view name, const GroupSpec& spec) {
  apply_change(record::GroupCreated{next_made_up_id_, queue.id, name, spec});
  next_made_up_id_ += queue.partitions.size();
}

void Mender::reach(Partition& partition, Offset end) {
  const Offset known_end = partition.index.end();
  if (end > known_end && apply(record::PartitionRestored{partition.id, end})) {
    harm_[partition.id].lost.insert({known_end, end});
  }
}

}  // namespace koine::data
