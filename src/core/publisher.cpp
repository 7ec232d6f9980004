#include "core/publisher.h"

#include <algorithm>

#include "core/partitioning.h"

namespace koine {
namespace {

/// After the filters of groups have spent this much, other clients get a turn.
constexpr std::uint64_t filter_effort_per_turn = 1'000'000;

Quota::Excess excess_over_length(const Queue& queue, std::size_t body_size,
                                 std::uint64_t count = 1) {
  const QueueRules& rules = queue.rules;
  const Group* work = queue.work_group();
  if (work == nullptr || queue.awaits_workers()) return Quota::Excess::None;
  if (rules.max_messages && work->ready_count() + count > *rules.max_messages) {
    return Quota::Excess::Messages;
  }
  const bool is_over =
      rules.max_bytes && work->ready_bytes.value_or(0) + body_size > rules.max_bytes;
  return is_over ? Quota::Excess::Bytes : Quota::Excess::None;
}

Quota::Excess overflow_of(const Queue& queue, std::size_t body_size, std::uint64_t count = 1) {
  return queue.rules.overflow.value_or(Overflow::DropOldest) == Overflow::DropOldest
             ? Quota::Excess::None
             : excess_over_length(queue, body_size, count);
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

bool goes_by_itself(const Queue& queue) {
  return queue.spec.auto_delete || queue.spec.exclusive || queue.rules.unused_ttl;
}

}  // namespace

Answer<PublishReceipt> Publisher::publish(const RawMessage& message, const PublishOptions& options,
                                          Party* party) {
  const Answer<const Route*> found = router_.route(message, options.more_keys);
  KOINE_TRY(found);
  const Route& route = **found;
  const bool is_delayed = options.delay > Millis(0);
  // It names its queue, so it is that queue's to count, purge and screen while it waits. But
  // one that goes by itself may be back in time, so for that the name is looked up when it is due.
  if (is_delayed && message.exchange.empty() && options.more_keys.empty() &&
      route.queues.size() == 1 && !goes_by_itself(*route.queues.front())) {
    return send(*route.queues.front(), message, options, party);
  }
  std::string trail;
  if (!options.more_keys.empty()) {
    trail = encode_trail(
        {{options.more_keys.begin(), options.more_keys.end()}, options.hidden_key_count});
  }
  Answer<StoredMessage> made = to_stored(message, options);
  KOINE_TRY(made);
  StoredMessage& stored = *made;
  stored.trail = trail;
  for (const Queue* queue : route.queues) {
    if (!is_delayed && must_wait_for(*queue, message, options)) return Error::Busy;
  }
  if (party != nullptr) {
    ++party->published_count;
    if (route.entry != nullptr) {
      count_door(route.entry->published_by, party->door);
    } else {
      for (Queue* queue : route.queues) count_door(queue->sent_by, party->door);
    }
  }
  if (is_delayed) {
    const std::vector stops{Route::Stop{0, std::min(options.delay, duration_max)}};
    delay(stored, stops, party);
    spare_if_given_back(stored, stops, party);
    return PublishReceipt{true, context_.recorder.barrier()};
  }

  PublishReceipt receipt{.routed = !route.queues.empty() || !route.stops.empty()};
  place({stored, options, receipt, party}, route.queues);
  if (!route.stops.empty()) {
    const std::vector<Route::Stop> stops = route.stops;
    delay(stored, stops, party);
    spare_if_given_back(stored, stops, party);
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
                                       const PublishOptions& options, Party* party) {
  const Answer<StoredMessage> stored = to_stored(message, options);
  KOINE_TRY(stored);
  PublishReceipt receipt{.routed = true};
  const Arrival arrival{*stored, options, receipt, party};
  const bool is_delayed = options.delay > Millis(0);
  if (!is_delayed && must_wait_for(queue, message, options)) return Error::Busy;
  if (party != nullptr) {
    ++party->published_count;
    count_door(queue.sent_by, party->door);
  }
  if (std::optional<Screen::Digest> identity; !is_delayed) {
    place(arrival, std::array{&queue});
  } else if (!is_repeat(queue, options, receipt) && pass_screen(queue, arrival, identity)) {
    delay(*stored, std::array{Route::Stop{queue.id, std::min(options.delay, duration_max)}}, party);
    if (identity) screen_.remember(queue, *identity, {Place::delayed});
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

bool Publisher::would_reach(const StoredMessage& message, Id resume_at, const Queue& queue) {
  const Route& route =
      router_.reroute(message.raw, decode_trail(message.trail).more_keys, resume_at);
  return std::ranges::count(route.queues, &queue) > 0;
}

bool Publisher::forward_dead_letter(StoredMessage message, const Trail& trail, const Lane& from,
                                    Offset offset) {
  const Route& route = router_.reroute(message.raw, trail.more_keys, 0);
  forwarded_.clear();
  for (Queue* queue : route.queues) {
    if (trail.would_loop(queue->name)) continue;
    if (turns_away(*queue, message)) return false;
    forwarded_.push_back(queue);
  }
  message.stored_at = context_.now.wall;
  // A client may bring it back, and it may come this way again.
  screen_.forget(*from.group->queue, message.raw);
  const bool is_lost = forwarded_.empty() && route.stops.empty();
  context_.count(*from.group->queue, is_lost ? &Tally::dropped : &Tally::dead_lettered);
  context_.history.note(from, {is_lost ? Happening::Dropped : Happening::DeadLettered, offset,
                               static_cast<std::uint64_t>(trail.deaths.front().reason), nullptr,
                               nullptr, &message.raw});
  PublishReceipt ignored;
  place({message, {.is_screened = false}, ignored, nullptr, true}, forwarded_);
  delay(message, route.stops);
  return true;
}

Answer<void> Publisher::check_put_back(const RawMessage& message, const Queue& queue,
                                       const Group* group) {
  const std::size_t size = message.body.size();
  // Even where the oldest would make way, since nobody has asked for those to be lost.
  const bool is_too_long = (group == nullptr || group == queue.work_group()) &&
                           excess_over_length(queue, size) != Quota::Excess::None;
  if (is_too_long || excess_over_quota(queue, size) != Quota::Excess::None)
    return Error::LimitReached;
  targets_.clear();
  abstentions_.clear();
  if (!poll_groups(queue, message, group)) return Error::GroupNotFound;
  return {};
}

Answer<void> Publisher::put_back(StoredMessage message, Queue& queue, const Group* group,
                                 const Lane& from, Offset offset) {
  KOINE_TRY(check_put_back(message.raw, queue, group));
  Queue& source = *from.group->queue;
  context_.count(source, &Tally::redriven);
  context_.history.note(from, {Happening::Redriven, offset, 0, nullptr, nullptr, &message.raw});
  message.stored_at = context_.now.wall;
  PublishReceipt ignored;
  place({message,
         {.makes_durable = source.is_kept(), .is_screened = false},
         ignored,
         nullptr,
         true,
         group},
        std::array{&queue});
  return {};
}

std::vector<Id> Publisher::forward_delayed(StoredMessage message, Id resume_at) {
  const Trail trail = decode_trail(message.trail);
  const Route& route = router_.reroute(message.raw, trail.more_keys, resume_at);
  std::vector<Id> refusing;
  for (const Queue* queue : route.queues) {
    if (turns_away(*queue, message)) refusing.push_back(queue->id);
  }
  message.stored_at = context_.now.wall;
  // One that was sent straight to its queue was screened then.
  const bool is_screened = trail.deaths.empty() && context_.state.find_queue(resume_at) == nullptr;
  PublishReceipt ignored;
  place({message, {.is_screened = is_screened}, ignored, nullptr, true}, route.queues);
  delay(message, route.stops);
  return refusing;
}

void Publisher::place(const Arrival& arrival, std::span<Queue* const> queues) {
  const StoredMessage& message = arrival.message;
  const PublishOptions& options = arrival.options;
  PublishReceipt& receipt = arrival.receipt;
  targets_.clear();
  entrances_.clear();
  abstentions_.clear();
  bool is_kept = false;
  for (Queue* queue : queues) {
    const std::optional<Entrance> entrance = approach(*queue, arrival);
    if (!entrance) continue;
    const Partition& partition = *entrance->partition;
    targets_.push_back({partition.id, partition.index.end()});
    entrances_.push_back(*entrance);
    if (!entrance->is_refused) accept(*queue, options);
    if (entrance->identity)
      screen_.remember(*queue, *entrance->identity, {partition.slot, partition.index.end()});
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
  finish_placing(entry, arrival);
  if (context_.state.identities().has_any_by_policy() && !arrival.is_moved)
    screen_.forget_if_dead(message.raw);
  if (is_kept) receipt.barrier = context_.recorder.barrier();
}

std::optional<Publisher::Entrance> Publisher::approach(Queue& queue, const Arrival& arrival) {
  const StoredMessage& message = arrival.message;
  const PublishOptions& options = arrival.options;
  PublishReceipt& receipt = arrival.receipt;
  if (queue.groups.empty() && queue.spec.kind == QueueKind::Topic) return std::nullopt;
  if (options.immediate && !has_ready_consumer(queue)) return std::nullopt;
  if (is_repeat(queue, options, receipt)) return std::nullopt;
  std::optional<Screen::Digest> identity;
  if (queue.own_handling && !pass_screen(queue, arrival, identity)) return std::nullopt;
  const std::size_t earlier_abstentions = abstentions_.size();
  const auto stay_out = [&] {
    abstentions_.resize(earlier_abstentions);
    return std::nullopt;
  };
  if (!poll_groups(queue, message.raw, arrival.only_group)) return stay_out();
  const std::size_t size = message.raw.body.size();
  Quota::Excess excess = excess_over_quota(queue, size);
  if (excess == Quota::Excess::None && queue.is_watched && arrival.only_group == nullptr)
    excess = overflow_of(queue, size);
  const auto enter = [&](bool is_refused) {
    return Entrance{options.partition ? &queue.partitions[*options.partition]
                                      : &choose_partition(queue, message),
                    is_refused, is_refused ? std::nullopt : identity};
  };
  if (excess == Quota::Excess::None) return enter(false);
  receipt.refused = true;
  receipt.is_over_bytes = excess == Quota::Excess::Bytes;
  if (!turns_away(queue, message)) return enter(true);
  if (!arrival.is_moved) note_refusal(queue, message.raw, arrival.party, false);
  return stay_out();
}

bool Publisher::poll_groups(const Queue& queue, const RawMessage& message,
                            const Group* only_group) {
  bool is_wanted = queue.spec.kind == QueueKind::Log;
  for (const auto& group : queue.groups) {
    if (only_group != nullptr
            ? group.get() == only_group
            : !group->is_choosy() || group->admits(context_.codecs, message, message_effort_)) {
      is_wanted = true;
    } else {
      abstentions_.push_back({group.get(), targets_.size()});
    }
  }
  return is_wanted;
}

void Publisher::finish_placing(const Entry& entry, const Arrival& arrival) {
  for (const auto [group, index] : abstentions_) {
    context_.recorder.record_settled(group->lanes[entrances_[index].partition->slot],
                                     Run::of(targets_[index].offset));
  }
  for (std::size_t index = 0; index < targets_.size(); ++index) {
    Partition* const partition = entrances_[index].partition;
    Queue* const queue = partition->queue;
    const std::size_t slot = partition->slot;
    context_.count(*queue, &Tally::published);
    queue->last_arrival_at = context_.now.wall;
    context_.history.note(*partition, {arrival.is_moved ? Happening::Arrived : Happening::Published,
                                       targets_[index].offset, 0, arrival.party, nullptr,
                                       &arrival.message.raw, index > 0});
    for (const auto& group : queue->groups) context_.agenda.wake(*group);
    if (queue->spec.kind == QueueKind::Log) logs_.on_appended(*partition);
    if (queue->is_ageing) ageing_.on_appended(*partition);
    tell_watchers(*partition, entry);
    Group* work = queue->is_watched ? queue->work_group() : nullptr;
    if (work == nullptr) continue;
    if ((work->is_choosy() || arrival.only_group != nullptr) &&
        !work->lanes[slot].holds(targets_[index].offset))
      continue;
    if (entrances_[index].is_refused) {
      context_.discard(work->lanes[slot], targets_[index].offset, DeathReason::Overflowed);
    } else {
      work->add_ready_bytes(entry.body_size);
      if (Pausable* publisher = arrival.options.pausable) pause_if_crowded(*queue, *publisher);
    }
  }
}

void Publisher::delay(const StoredMessage& message, std::span<const Route::Stop> stops,
                      const Party* party) {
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
    const Destination* bound_for = state.find_destination(stop.exchange);
    const RawMessage& raw = message.raw;
    const std::string_view first_name = raw.exchange.empty() ? raw.routing_key : raw.exchange;
    context_.history.note({partition, bound_for != nullptr ? bound_for->name : first_name},
                          {Happening::Delayed, target[0].offset,
                           static_cast<std::uint64_t>(stop.delay.count()), party, nullptr, &raw});
    // The clock is rounded down, so one more millisecond keeps it from being early.
    context_.recorder.record(record::Delayed{context_.now.wall + stop.delay + Millis(1),
                                             target[0].offset, stop.exchange});
  }
}

}  // namespace koine
