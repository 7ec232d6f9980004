#include "core/publisher.h"

#include <algorithm>

#include "core/roster.h"

namespace koine {
namespace {

constexpr std::uint8_t normal_priority_max = 4;

bool is_full(const Queue& queue, std::size_t body_size) {
  const QueueRules& rules = queue.rules;
  if (rules.overflow.value_or(Overflow::DropOldest) == Overflow::DropOldest) return false;
  const Group* work = queue.work_group();
  return work != nullptr &&
         ((rules.max_messages && work->ready_count() >= *rules.max_messages) ||
          (rules.max_bytes && work->ready_bytes.value_or(0) + body_size > *rules.max_bytes));
}

bool turns_away(const Queue& queue, const StoredMessage& message) {
  return queue.rules.overflow == Overflow::Refuse && is_full(queue, message.raw.body.size());
}

bool has_ready_consumer(const Queue& queue) {
  return std::ranges::any_of(queue.groups,
                             [](const auto& group) { return Roster::next_in(*group) != nullptr; });
}

/// Whether it is full only because its consumers have not had their turn yet.
bool is_about_to_drain(const Queue& queue, std::size_t body_size) {
  return is_full(queue, body_size) && is_listed<AwaitingDispatch>(*queue.work_group()) &&
         queue.work_group()->ready_count() > 0 && Roster::next_in(*queue.work_group()) != nullptr;
}

Partition& choose_partition(Queue& queue, std::uint8_t priority) {
  const std::size_t last = queue.partitions.size() - 1;
  if (last == 0) return queue.partitions.front();
  switch (queue.spec.order) {
    case PartitionOrder::RoundRobin: break;
    case PartitionOrder::Priority: return queue.partitions[std::min<std::size_t>(priority, last)];
    case PartitionOrder::TwoToOne:
      return queue.partitions[priority > normal_priority_max ? last : 0];
  }
  return queue.partitions[queue.next_partition++ % queue.partitions.size()];
}

}  // namespace

Answer<PublishReceipt> Publisher::publish(const RawMessage& message,
                                          const PublishOptions& options) {
  const Answer<const Route*> found = router_.route(message, options.more_keys);
  KOINE_TRY(found);
  const Route& route = **found;
  std::string trail;
  if (!options.more_keys.empty()) {
    trail = encode_trail(
        {{options.more_keys.begin(), options.more_keys.end()}, options.hidden_key_count});
  }
  StoredMessage stored{message,          context_.now.wall, options.time_to_live,
                       options.priority, options.origin,    trail};
  if (stored.time_to_live) stored.time_to_live = std::clamp(*stored.time_to_live, {}, duration_max);
  if (options.delay > Millis(0)) {
    delay(stored, std::array{Route::Stop{0, std::min(options.delay, duration_max)}});
    return PublishReceipt{true, context_.recorder.barrier()};
  }
  for (const Queue* queue : route.queues) {
    if (queue->is_watched && options.may_wait && is_about_to_drain(*queue, message.body.size())) {
      context_.agenda.is_awaited = true;
      return Error::Busy;
    }
  }
  PublishReceipt receipt{.routed = !route.queues.empty() || !route.stops.empty()};
  place(stored, route.queues, options, receipt);
  if (!route.stops.empty()) {
    delay(stored, route.stops);
    receipt.barrier = context_.recorder.barrier();
  }
  return receipt;
}

bool Publisher::forward_dead_letter(StoredMessage message, const Trail& trail) {
  const Route& route = router_.reroute(message.raw, trail.more_keys, 0);
  forwarded_.clear();
  for (Queue* queue : route.queues) {
    if (trail.would_loop(queue->name)) continue;
    if (turns_away(*queue, message)) return false;
    forwarded_.push_back(queue);
  }
  message.stored_at = context_.now.wall;
  PublishReceipt ignored;
  place(message, forwarded_, {}, ignored);
  delay(message, route.stops);
  return true;
}

std::vector<Id> Publisher::forward_delayed(StoredMessage message, Id resume_at) {
  const Route& route =
      router_.reroute(message.raw, decode_trail(message.trail).more_keys, resume_at);
  std::vector<Id> refusing;
  for (const Queue* queue : route.queues) {
    if (turns_away(*queue, message)) refusing.push_back(queue->id);
  }
  message.stored_at = context_.now.wall;
  PublishReceipt ignored;
  place(message, route.queues, {}, ignored);
  delay(message, route.stops);
  return refusing;
}

void Publisher::place(const StoredMessage& message, std::span<Queue* const> queues,
                      const PublishOptions& options, PublishReceipt& receipt) {
  targets_.clear();
  entered_.clear();
  bool is_kept = false;
  for (Queue* queue : queues) {
    if (queue->groups.empty() && queue->spec.kind == QueueKind::Topic) continue;
    if (options.immediate && !has_ready_consumer(*queue)) continue;
    const bool refuses = queue->is_watched && is_full(*queue, message.raw.body.size());
    receipt.refused |= refuses;
    if (refuses && queue->rules.overflow == Overflow::Refuse) continue;
    const Partition& partition = choose_partition(*queue, message.priority);
    targets_.push_back({partition.id, partition.index.end()});
    entered_.emplace_back(queue, refuses);
    is_kept |= queue->is_kept();
    if (message.time_to_live && queue->spec.kind != QueueKind::Log) queue->is_watched = true;
  }
  receipt.unwanted = options.immediate && targets_.empty();
  if (targets_.empty()) return;
  const Entry entry = context_.recorder.store(message);
  context_.recorder.record(record::Published{entry, targets_});
  finish_placing(entry, options);
  if (is_kept) receipt.barrier = context_.recorder.barrier();
}

void Publisher::finish_placing(const Entry& entry, const PublishOptions& options) {
  for (std::size_t index = 0; index < targets_.size(); ++index) {
    const auto [queue, is_refused] = entered_[index];
    const std::size_t slot = targets_[index].partition - queue->id;
    for (const auto& group : queue->groups) context_.agenda.wake(*group);
    if (queue->spec.kind == QueueKind::Log)
      logs_.on_appended(queue->partitions[slot], entry.body_size);
    Group* work = queue->is_watched ? queue->work_group() : nullptr;
    if (work == nullptr) continue;
    if (is_refused) {
      context_.discard(work->lanes[slot], targets_[index].offset, DeathReason::Overflowed);
      continue;
    }
    work->add_ready_bytes(entry.body_size);
    if (options.pausable != nullptr && queue->rules.pause_above_bytes &&
        work->ready_bytes > queue->rules.pause_above_bytes &&
        !is_listed<Paused>(*options.pausable)) {
      queue->paused.push_back(*options.pausable);
      options.pausable->on_pause();
    }
  }
}

void Publisher::delay(const StoredMessage& message, std::span<const Route::Stop> stops) {
  if (stops.empty()) return;
  State& state = context_.state;
  if (state.delay_queue() == nullptr) {
    context_.recorder.record(record::QueueCreated{state.next_id(), "", {.kind = QueueKind::Delay}});
  }
  const Partition& partition = state.delay_queue()->partitions.front();
  const Entry entry = context_.recorder.store(message);
  for (const Route::Stop& stop : stops) {
    const std::array target{record::Target{partition.id, partition.index.end()}};
    context_.recorder.record(record::Published{entry, target});
    // The clock is rounded down, so one more millisecond keeps it from being early.
    context_.recorder.record(record::Delayed{context_.now.wall + stop.delay + Millis(1),
                                             target[0].offset, stop.exchange});
  }
}

}  // namespace koine
