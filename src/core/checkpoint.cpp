#include "core/checkpoint.h"

#include "core/record_codec.h"

namespace koine {
namespace {

class CheckpointWriter {
 public:
  void write(const record::Record& record) {
    record::write(open_, record);
    if (open_.size() >= piece_size) close_piece();
  }

  void write_page(Id partition, std::uint64_t number, IndexPage& page) {
    record::PageRestored restored{partition, number};
    const IndexPage::Slots dead = ~page.live();
    for (std::size_t word = 0; word < restored.dead.size(); ++word) {
      restored.dead[word] = ((dead >> (64 * word)) & IndexPage::Slots(UINT64_MAX)).to_ullong();
    }
    const IndexPage::Packed& packed = page.packed();
    if (packed->size() < shared_size_min) {
      restored.packed = *packed;
      write(restored);
      return;
    }
    // The packed bytes end the record: give their length in place of the empty one's.
    record::write(open_, restored);
    open_.truncate(open_.size() - 1);
    open_.put_varint(packed->size());
    close_piece();
    pieces_.push_back(packed);
  }

  CheckpointPieces finish() {
    close_piece();
    return std::move(pieces_);
  }

 private:
  static constexpr std::size_t piece_size = 64 * kibibyte;
  static constexpr std::size_t shared_size_min = 128;

  void close_piece() {
    pieces_.push_back(std::make_shared<const std::string>(open_.view()));
    open_.clear();
  }

  Buffer open_;
  CheckpointPieces pieces_;
};

void write_lane(CheckpointWriter& out, const Lane& lane) {
  lane.fresh.for_each_run(OffsetSet::everything, [&](Run run) {
    out.write(record::FreshRestored{lane.id, run.first, run.size()});
    return true;
  });
  if (lane.arrangement) {
    record::ArrangementRestored restored{lane.id};
    lane.arrangement->for_each_run(lane.fresh, true, [&restored](Run run) {
      restored.runs.push_back(run);
      return true;
    });
    out.write(std::move(restored));
  }
  for (const auto& [offset, taken] : lane.taken) {
    out.write(record::TakenRestored{lane.id, offset, taken.deliveries, taken.failures});
    if (taken.is_deferred) out.write(record::Deferred{lane.id, offset});
    if (taken.due != WallTime()) out.write(record::BackedOff{lane.id, offset, taken.due});
  }
  for (std::size_t reason = 0; lane.doomed && reason < death_reason_count; ++reason) {
    (*lane.doomed)[reason].for_each_run(OffsetSet::everything, [&](Run run) {
      out.write(record::Doomed{lane.id, run.first, run.size(), static_cast<DeathReason>(reason)});
      return true;
    });
  }
  for (const auto& [offset, amendment] : lane.amendments) {
    out.write(record::Amended{lane.id, offset, amendment.headers, amendment.dead_letter_queue});
  }
  if (lane.horizon > 0) out.write(record::HorizonMoved{lane.id, lane.horizon});
}

/// Makes the queue, its partitions, its groups and their lanes, with the ids that they have.
void write_frame_of(CheckpointWriter& out, const Queue& queue) {
  record::QueueCreated created{queue.id, queue.name, queue.spec};
  created.spec.partitions -= queue.added_partition_count;
  out.write(created);
  for (const auto& group : queue.groups) {
    out.write(record::GroupCreated{group->id, queue.id, group->name, {.durable = group->durable}});
  }
  for (std::size_t slot = created.spec.partitions; slot < queue.partitions.size(); ++slot) {
    record::PartitionAdded added{queue.id, queue.partitions[slot].id};
    for (const auto& group : queue.groups) added.lanes.push_back(group->lanes[slot].id);
    out.write(std::move(added));
  }
}

void write_queue(CheckpointWriter& out, Queue& queue) {
  write_frame_of(out, queue);
  if (queue.is_worked) out.write(record::WorkBegun{queue.id});
  if (queue.keeping) out.write(record::KeepingChanged{queue.id, *queue.keeping});
  if (queue.is_retired) out.write(record::QueueRetired{queue.id});
  if (queue.was_made_durable) out.write(record::QueueMadeDurable{queue.id});
  if (queue.list != ListState{}) out.write(record::ListChanged{queue.id, queue.list});
  for (const auto& [name, value] : queue.notes)
    out.write(record::QueueNoted{queue.id, name, value});
  for (Partition& partition : queue.partitions) {
    out.write(record::PartitionRestored{partition.id, partition.index.end()});
    partition.index.pack_each(
        [&](std::uint64_t number, IndexPage& page) { out.write_page(partition.id, number, page); });
    for (const auto [offset, time] : partition.marks) {
      out.write(record::TimeMarked{partition.id, offset, time});
    }
  }
  for (const auto& group : queue.groups) {
    if (group->is_planned || !group->filters.empty()) {
      out.write(record::GroupFiltered{group->id, sources_of(group->filters), group->is_planned});
    }
    if (group->rules != GroupRules{}) out.write(record::GroupRulesChanged{group->id, group->rules});
    if (group->expiry) out.write(record::GroupExpirySet{group->id, group->expiry});
    for (const Lane& lane : group->lanes) write_lane(out, lane);
  }
}

}  // namespace

CheckpointPieces take_checkpoint(State& state) {
  CheckpointWriter out;
  out.write(record::IdsRestored{state.next_id()});
  for (const auto& [id, queue] : state.queues()) write_queue(out, *queue);
  for (const record::Delayed& delayed : state.delayed()) out.write(delayed);
  state.identities().for_each(
      [&out](const auto& memory) { out.write(record::Remembered{memory}); });
  for (const auto& [id, exchange] : state.exchanges()) {
    out.write(record::ExchangeCreated{id, exchange->name, exchange->spec});
  }
  for (const auto& [id, exchange] : state.exchanges()) {
    for (const Binding& binding : exchange->outgoing) {
      out.write(record::Bound{id, binding.destination->id, binding.key, binding.arguments});
    }
  }
  state.keys().describe([&out](const keys::Change& change) { out.write(change); });
  return out.finish();
}

}  // namespace koine
