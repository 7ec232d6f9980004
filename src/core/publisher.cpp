#include "core/publisher.h"

#include <algorithm>

#include "core/partitioning.h"

namespace koine {
namespace {

/// After the filters of groups have spent this much, other clients get a turn.
constexpr std::uint64_t filter_effort_per_turn = 1'000'000;

Quota::Excess overflow_of(const Queue& queue, std::size_t body_size, std::uint64_t count = 1) {
  const QueueRules& rules = queue.rules;
  const Group* work = queue.work_group();
  if (work == nullptr || queue.awaits_workers() ||
      rules.overflow.value_or(Overflow::DropOldest) == Overflow::DropOldest) {
    return Quota::Excess::None;
  }
  if (rules.max_messages && work->ready_count() + count > *rules.max_messages) {
    return Quota::Excess::Messages;
  }
  const bool is_over =
      rules.max_bytes && work->ready_bytes.value_or(0) + body_size > rules.max_bytes;
  return is_over ? Quota::Excess::Bytes : Quota::Excess::None;
}

bool is_full(const Queue& queue, std::size_t body_size) {
  return overflow_of(queue, body_size) != Quota::Excess::None;
}

Quota::Excess excess_over_quota(const Queue& queue, std::size_t body_size) {
  return queue.quota ? queue.quota->excess_with(body_size) : Quota::Excess::None;
}

bool turns_away(const Queue& queue, const StoredMessage& message) {
  const std::size_t size = message.raw.body.size();
  return excess_over_quota(queue, size) != Quota::Excess::None ||
         (queue.rules.overflow == Overflow::Refuse && is_full(queue, size));
}

bool has_ready_consumer(const Queue& queue) {
  return std::ranges::any_of(queue.groups,
                             [](const auto& group) { return group->has_ready_consumer(); });
}

/// Whether it is full only because its consumers have not had their turn yet.
bool is_about_to_drain(const Queue& queue, std::size_t body_size, std::uint64_t count = 1) {
  return overflow_of(queue, body_size, count) != Quota::Excess::None &&
         is_listed<AwaitingDispatch>(*queue.work_group()) &&
         queue.work_group()->ready_count() > 0 && queue.work_group()->has_ready_consumer();
}

void pause_if_crowded(Queue& queue, Pausable& publisher) {
  const std::optional<std::uint64_t>& limit = queue.rules.pause_above_bytes;
  if (!limit || queue.work_group()->ready_bytes <= limit || is_listed<Paused>(publisher)) return;
  queue.paused.push_back(publisher);
  publisher.on_pause();
}

void tell_watchers(Partition& partition, const Entry& entry) {
  for (auto next = partition.watchers.begin(); next != partition.watchers.end();) {
    Watcher& watcher = *next++;
    if (!watcher.on_appended(entry.size)) unlist<Watching>(watcher);
  }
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
  Answer<StoredMessage> made = to_stored(message, options);
  KOINE_TRY(made);
  StoredMessage& stored = *made;
  stored.trail = trail;
  if (options.delay > Millis(0)) {
    delay(stored, std::array{Route::Stop{0, std::min(options.delay, duration_max)}});
    return PublishReceipt{true, context_.recorder.barrier()};
  }
  for (const Queue* queue : route.queues) {
    if (must_wait_for(*queue, message, options)) return Error::Busy;
  }
  PublishReceipt receipt{.routed = !route.queues.empty() || !route.stops.empty()};
  place(stored, route.queues, options, receipt);
  if (!route.stops.empty()) {
    delay(stored, route.stops);
    receipt.barrier = context_.recorder.barrier();
  }
  return receipt;
}

Answer<void> Publisher::check_room(const Queue& queue, std::uint64_t count,
                                   std::size_t body_size) const {
  if (is_about_to_drain(queue, body_size, count)) {
    context_.agenda.is_awaited = true;
    return Error::Busy;
  }
  if (overflow_of(queue, body_size, count) != Quota::Excess::None ||
      (queue.quota && queue.quota->excess_with(body_size, count) != Quota::Excess::None)) {
    return Error::LimitReached;
  }
  return {};
}

Answer<PublishReceipt> Publisher::send(Queue& queue, const RawMessage& message,
                                       const PublishOptions& options) {
  const Answer<StoredMessage> stored = to_stored(message, options);
  KOINE_TRY(stored);
  PublishReceipt receipt{.routed = true};
  if (options.delay <= Millis(0)) {
    if (must_wait_for(queue, message, options)) return Error::Busy;
    place(*stored, std::array{&queue}, options, receipt);
  } else if (!is_repeat(queue, options, receipt)) {
    delay(*stored, std::array{Route::Stop{queue.id, std::min(options.delay, duration_max)}});
    accept(queue, options);
    receipt.partition = Place::delayed;
    receipt.offset = queue.tickets.rbegin()->first;
    receipt.barrier = context_.recorder.barrier();
  }
  return receipt;
}

Answer<StoredMessage> Publisher::to_stored(const RawMessage& message,
                                           const PublishOptions& options) const {
  if (options.ordering_key.size() > name_size_max) return Error::InvalidName;
  if (options.identity && options.identity->is_promised &&
      !context_.state.identities().can_promise()) {
    return Error::LimitReached;
  }
  StoredMessage stored{
      message, context_.now.wall,   options.time_to_live, options.priority, options.origin,
      {},      options.ordering_key};
  if (options.delay > Millis(0)) stored.partition = options.partition;
  if (stored.time_to_live) stored.time_to_live = std::clamp(*stored.time_to_live, {}, duration_max);
  return stored;
}

bool Publisher::must_wait_for(const Queue& queue, const RawMessage& message,
                              const PublishOptions& options) {
  if (!options.may_wait) return false;
  if (effort_ >= filter_effort_per_turn && std::ranges::any_of(queue.groups, &Group::is_choosy)) {
    effort_ = 0;
  } else if (!queue.is_watched || !is_about_to_drain(queue, message.body.size())) {
    return false;
  }
  context_.agenda.is_awaited = true;
  return true;
}

bool Publisher::is_repeat(const Queue& queue, const PublishOptions& options,
                          PublishReceipt& receipt) const {
  if (!options.identity) return false;
  const std::optional<std::uint64_t> tag = context_.state.identities().tag_of(
      Identities::key_of(queue.id, options.identity->key), context_.now.wall);
  if (!tag) return false;
  receipt.repeat_of = tag;
  // The first copy may not be durable yet.
  if (queue.is_kept()) receipt.barrier = context_.recorder.barrier();
  return true;
}

void Publisher::accept(Queue& queue, const PublishOptions& options) const {
  if (options.makes_durable) context_.make_durable(queue);
  if (!options.is_for_list) context_.share(queue);
  if (const std::optional<Identity>& identity = options.identity;
      identity && identity->window > Millis(0)) {
    context_.recorder.record(
        record::Remembered{{Identities::key_of(queue.id, identity->key),
                            context_.now.wall + std::min(identity->window, duration_max),
                            identity->tag, identity->is_promised}});
  }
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
  entrances_.clear();
  abstentions_.clear();
  bool is_kept = false;
  for (Queue* queue : queues) {
    const std::optional<Entrance> entrance = approach(*queue, message, options, receipt);
    if (!entrance) continue;
    const Partition& partition = *entrance->partition;
    targets_.push_back({partition.id, partition.index.end()});
    entrances_.push_back(*entrance);
    if (!entrance->is_refused) accept(*queue, options);
    is_kept |= queue->is_kept();
    if (message.time_to_live && queue->spec.kind != QueueKind::Log) queue->is_watched = true;
  }
  effort_ += std::exchange(message_effort_, 0);
  receipt.unwanted = options.immediate && targets_.empty();
  if (targets_.empty()) return;
  receipt.partition = entrances_[0].partition->slot;
  receipt.offset = targets_[0].offset;
  const Entry entry = context_.recorder.store(message);
  context_.recorder.record(record::Published{entry, targets_});
  finish_placing(entry, options);
  if (is_kept) receipt.barrier = context_.recorder.barrier();
}

std::optional<Publisher::Entrance> Publisher::approach(Queue& queue, const StoredMessage& message,
                                                       const PublishOptions& options,
                                                       PublishReceipt& receipt) {
  if (queue.groups.empty() && queue.spec.kind == QueueKind::Topic) return std::nullopt;
  if (options.immediate && !has_ready_consumer(queue)) return std::nullopt;
  if (is_repeat(queue, options, receipt)) return std::nullopt;
  const std::size_t earlier_abstentions = abstentions_.size();
  const auto stay_out = [&] {
    abstentions_.resize(earlier_abstentions);
    return std::nullopt;
  };
  if (!poll_groups(queue, message.raw)) return stay_out();
  const std::size_t size = message.raw.body.size();
  Quota::Excess excess = excess_over_quota(queue, size);
  if (excess == Quota::Excess::None && queue.is_watched) excess = overflow_of(queue, size);
  const auto enter = [&](bool is_refused) {
    return Entrance{options.partition ? &queue.partitions[*options.partition]
                                      : &choose_partition(queue, message),
                    is_refused};
  };
  if (excess == Quota::Excess::None) return enter(false);
  receipt.refused = true;
  receipt.is_over_bytes = excess == Quota::Excess::Bytes;
  if (turns_away(queue, message)) return stay_out();
  return enter(true);
}

bool Publisher::poll_groups(const Queue& queue, const RawMessage& message) {
  bool is_wanted = queue.spec.kind == QueueKind::Log;
  for (const auto& group : queue.groups) {
    if (!group->is_choosy() || group->admits(context_.codecs, message, message_effort_)) {
      is_wanted = true;
    } else {
      abstentions_.push_back({group.get(), targets_.size()});
    }
  }
  return is_wanted;
}

void Publisher::finish_placing(const Entry& entry, const PublishOptions& options) {
  for (const auto [group, index] : abstentions_) {
    context_.recorder.record_settled(group->lanes[entrances_[index].partition->slot],
                                     Run::of(targets_[index].offset));
  }
  for (std::size_t index = 0; index < targets_.size(); ++index) {
    const auto [partition, is_refused] = entrances_[index];
    Queue* const queue = partition->queue;
    const std::size_t slot = partition->slot;
    for (const auto& group : queue->groups) context_.agenda.wake(*group);
    if (queue->spec.kind == QueueKind::Log) logs_.on_appended(*partition);
    if (queue->is_ageing) ageing_.on_appended(*partition);
    tell_watchers(*partition, entry);
    Group* work = queue->is_watched ? queue->work_group() : nullptr;
    if (work == nullptr) continue;
    if (work->is_choosy() && !work->lanes[slot].holds(targets_[index].offset)) continue;
    if (is_refused) {
      context_.discard(work->lanes[slot], targets_[index].offset, DeathReason::Overflowed);
    } else {
      work->add_ready_bytes(entry.body_size);
      if (options.pausable != nullptr) pause_if_crowded(*queue, *options.pausable);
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
