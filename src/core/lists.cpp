#include "core/lists.h"

#include <algorithm>

#include "core/list_name.h"
#include "core/turns.h"

namespace koine {
namespace {

constexpr std::size_t list_expiries_per_turn = 256;

/// Calls `visit(Lane&, Run)` for the ready messages from one end, until it returns false.
template <typename Visit>
void walk_ready(Queue& queue, bool from_oldest, Visit visit) {
  Group* group = queue.work_group();
  const std::size_t count = group != nullptr ? group->lanes.size() : 0;
  for (std::size_t step = 0; step < count; ++step) {
    Lane& lane = group->lanes[lane_by_rank(*group, from_oldest ? step : count - 1 - step)];
    if (!lane.for_each_ready(from_oldest, [&](Run run) { return visit(lane, run); })) return;
  }
}

/// The first `count` of the run, or the last.
Run part_of(Run run, std::uint64_t count, bool from_first) {
  count = std::min(count, run.size());
  return from_first ? Run{run.first, run.first + count} : Run{run.end - count, run.end};
}

}  // namespace

Queue* Lists::find(ListKey key) { return context_.state.find_list(queue_name_of(key, name_)); }

Answer<Queue*> Lists::provide(ListKey key, ListEnd oldest_end) {
  if (Queue* queue = find(key)) {
    orient(*queue, oldest_end);
    return queue;
  }
  return topology_.create_list(queue_name_of(key, name_), oldest_end);
}

std::uint64_t Lists::length_of(const Queue& queue) {
  const Group* work = queue.work_group();
  return work != nullptr ? work->ready_count() : 0;
}

bool Lists::is_oldest(const Queue& queue, ListEnd end) {
  return end == queue.fixed_oldest_end.value_or(queue.list.oldest_end.value_or(ListEnd::Left));
}

Lists::Stretch Lists::stretch_at(Queue& queue, bool at_oldest) {
  Stretch found;
  walk_ready(queue, at_oldest, [&found](Lane& lane, Run run) {
    found = {&lane, run};
    return false;
  });
  return found;
}

void Lists::orient(Queue& queue, ListEnd oldest_end) const {
  if (queue.list.oldest_end) return;
  ListState state = queue.list;
  state.oldest_end = oldest_end;
  context_.recorder.record(record::ListChanged{queue.id, state});
}

Answer<void> Lists::prefetch(Queue& queue, ListEnd end) const {
  if (length_of(queue) == 0) return {};
  // Those who wait came first, and the dispatcher is about to serve them.
  if (const Group& work = *queue.work_group();
      !work.waiters.empty() && is_listed<AwaitingDispatch>(work)) {
    context_.agenda.is_awaited = true;
    return Error::Busy;
  }
  // Read-ahead goes by offset, so it is of no use from the other end or in another order.
  if (!is_oldest(queue, end)) return {};
  const auto [lane, run] = stretch_at(queue, true);
  if (lane->arrangement || context_.loader.prefetch(*lane, run.first)) return {};
  return Error::Busy;
}

Answer<void> Lists::visit(Queue& queue, ListEnd from, std::uint64_t skip, const Visit& visit) {
  const bool forwards = is_oldest(queue, from);
  Answer<void> outcome;
  std::vector<Stretch> damaged;
  walk_ready(queue, forwards, [&](Lane& lane, Run run) {
    const std::uint64_t skipped = std::min(skip, run.size());
    skip -= skipped;
    for (run = part_of(run, run.size() - skipped, !forwards); run.size() > 0;
         run = part_of(run, run.size() - 1, !forwards)) {
      const Offset offset = part_of(run, 1, forwards).first;
      const auto loaded = context_.loader.find_now(*lane.partition, run, forwards);
      if (loaded) {
        if (!visit({lane.id, offset}, loaded->message.raw.body)) return false;
      } else if (loaded.error() == Loader::Absence::Gone) {
        damaged.push_back({&lane, Run::of(offset)});
      } else {
        outcome = Error::Busy;
        return false;
      }
    }
    return true;
  });
  // Which reports and drops them.
  for (const auto [lane, run] : damaged) std::ignore = context_.loader.fetch(*lane, run.first);
  return outcome;
}

Answer<Lists::Stretch> Lists::append(Queue& queue, Format format, ByteView element, Party* party,
                                     bool is_new) {
  const std::uint64_t before = length_of(queue);
  const std::string_view key = is_hidden_name(queue.name) ? "" : std::string_view(queue.name);
  const Answer<PublishReceipt> receipt = publisher_.send(
      queue, {.format = format, .routing_key = key, .body = element},
      {.may_wait = false, .makes_durable = true, .is_for_list = true, .is_screened = is_new},
      party);
  if (!receipt || receipt->refused) {
    tidy(queue);
    if (!receipt) return receipt.error();
    return receipt->violation.empty() ? Error::LimitReached : Error::InvalidMessage;
  }
  if (length_of(queue) == before) return Stretch{};
  ++queue.tokens_for;
  return Stretch{&queue.work_group()->lanes[receipt->partition], Run::of(receipt->offset)};
}

Answer<std::uint64_t> Lists::push(Queue& queue, ListEnd end, Format format, ByteView element,
                                  Party* party, bool is_new) {
  const Answer<Stretch> added = append(queue, format, element, party, is_new);
  KOINE_TRY(added);
  if (Lane* lane = added->lane;
      lane != nullptr && is_oldest(queue, end) && lane->fresh.size() > 1) {
    context_.recorder.record(record::Placed{lane->id, added->run.first, lane->first_fresh()});
  }
  return length_of(queue);
}

Answer<std::uint64_t> Lists::insert(Queue& queue, ElementId anchor, ListEnd side, Format format,
                                    ByteView element) {
  const Answer<Stretch> added = append(queue, format, element);
  KOINE_TRY(added);
  if (Lane* lane = added->lane;
      lane != nullptr && lane->id == anchor.lane && lane->fresh.size() > 1) {
    // Redeliveries always come first, so the nearest place to one is the front of the rest.
    const bool is_fresh = lane->fresh.contains(anchor.offset);
    context_.recorder.record(record::Placed{lane->id, added->run.first,
                                            is_fresh ? anchor.offset : lane->first_fresh(),
                                            is_fresh && !is_oldest(queue, side)});
  }
  return length_of(queue);
}

Answer<std::uint64_t> Lists::pop(Queue& queue, ListEnd end, std::uint64_t count,
                                 const std::function<void(ByteView)>& take, Party& party) {
  orient(queue, end);
  if (Group* work = queue.work_group()) context_.mark_visited(*work, &party);
  const bool forwards = is_oldest(queue, end);
  const std::uint64_t before = length_of(queue);
  std::uint64_t popped = 0;
  bool has_failed = false;
  const bool finds_live = count == 0 && queue.is_watched;
  while ((popped < count || finds_live) && !has_failed && length_of(queue) > 0) {
    const auto [lane, run] = stretch_at(queue, forwards);
    const Run one = part_of(run, 1, forwards);
    const auto loaded = context_.loader.find_now(*lane->partition, run, forwards);
    if (!loaded) {
      has_failed = loaded.error() == Loader::Absence::Loading;
      if (!has_failed) std::ignore = context_.loader.fetch(*lane, one.first);
      continue;
    }
    if (queue.is_watched &&
        Retention::expiry_of(*lane->group, loaded->message) <= context_.now.wall) {
      Retention::expire(context_, *lane, one.first,
                        Retention::is_aged(*lane->group, loaded->message));
      continue;
    }
    if (finds_live) break;
    context_.count_delivered(*lane->group, &party);
    context_.count(queue, &Tally::settled);
    context_.history.note(
        *lane,
        {Happening::Taken, one.first, 1, &party, nullptr,
         context_.history.is_fading(loaded->entry.position) ? &loaded->message.raw : nullptr});
    take(loaded->message.raw.body);
    ++popped;
    if (forwards) end_turn_of(*lane, lane->returned.contains(one.first));
    settle({lane, one});
  }
  finish_change(queue, before);
  if (has_failed && popped == 0) return Error::Busy;
  return popped;
}

void Lists::trim(Queue& queue, ListEnd end, std::uint64_t count) {
  const bool forwards = is_oldest(queue, end);
  const std::uint64_t before = length_of(queue);
  for (count = std::min(count, before); count > 0;) {
    Stretch stretch = stretch_at(queue, forwards);
    stretch.run = part_of(stretch.run, count, forwards);
    count -= stretch.run.size();
    context_.history.note(*stretch.lane,
                          {Happening::Deleted, stretch.run.first, stretch.run.size()});
    settle(stretch);
  }
  finish_change(queue, before);
}

void Lists::remove(Queue& queue, std::span<const ElementId> elements, Party* taker) {
  const std::uint64_t before = length_of(queue);
  for (const auto [id, offset] : elements) {
    Lane* lane = context_.state.find_lane(id);
    if (lane != nullptr && lane->group == queue.work_group() && lane->is_ready(offset)) {
      if (offset == lane->next_ready()) end_turn_of(*lane, lane->returned.contains(offset));
      if (taker != nullptr) {
        context_.mark_visited(*lane->group, taker);
        context_.count_delivered(*lane->group, taker);
        context_.count(queue, &Tally::settled);
      }
      context_.history.note(
          *lane, {taker != nullptr ? Happening::Taken : Happening::Deleted, offset, 1, taker});
      settle({lane, Run::of(offset)});
    }
  }
  finish_change(queue, before);
}

void Lists::clear(Queue& queue) {
  const std::uint64_t before = length_of(queue);
  if (before > 0) topology_.purge(*queue.work_group());
  finish_change(queue, before);
}

Answer<void> Lists::rename(Queue& queue, ListKey to) {
  Queue* namesake = find(to);
  if (!queue.list.is_private ||
      (namesake != nullptr && (!namesake->list.is_private || length_of(*namesake) > 0))) {
    return Error::NameTaken;
  }
  if (namesake != nullptr) topology_.delete_queue(*namesake);
  topology_.rename_list(queue, queue_name_of(to, name_));
  return {};
}

void Lists::set_expiry(Queue& queue, std::optional<WallTime> when) {
  if (queue.list.expiry == when) return;
  ListState state = queue.list;
  state.expiry = when;
  context_.recorder.record(record::ListChanged{queue.id, state});
  resume(queue);
}

void Lists::resume(Queue& queue) {
  if (!queue.list.expiry) {
    expiries_.cancel(queue.id);
    return;
  }
  // So that whoever empties it is noticed.
  queue.is_watched = true;
  expiries_.set(queue.id, context_.instant_of(*queue.list.expiry));
}

void Lists::settle(Stretch stretch) const {
  Lane& lane = *stretch.lane;
  for (Offset offset = stretch.run.first; lane.group->ready_bytes && offset < stretch.run.end;
       ++offset) {
    if (const Entry* entry = lane.partition->index.find(offset)) {
      lane.group->remove_ready_bytes(entry->body_size);
    }
  }
  context_.recorder.record_settled(lane, stretch.run);
}

void Lists::finish_change(Queue& queue, std::uint64_t length_before) {
  queue.tokens_for -= static_cast<std::int64_t>(length_before - length_of(queue));
  if (Group* work = queue.work_group()) {
    if (length_of(queue) < length_before) context_.mark_worked(*work);
    context_.agenda.wake(*work);
  }
  tidy(queue);
}

void Lists::tidy(Queue& queue) {
  if (length_of(queue) > 0) return;
  set_expiry(queue, std::nullopt);
  topology_.delete_if_spent(queue);
}

void Lists::advance() {
  for (std::size_t count = 0; count < list_expiries_per_turn; ++count) {
    const std::optional<Id> id = expiries_.take_due(context_.now.instant);
    if (!id) break;
    Queue* queue = context_.state.find_queue(*id);
    if (queue == nullptr) continue;
    if (queue->list.expiry && *queue->list.expiry <= context_.now.wall) {
      clear(*queue);
    } else {
      resume(*queue);
    }
  }
  for (auto& touched = context_.agenda.lists; !touched.empty();) {
    Queue& queue = touched.front();
    touched.pop_front();
    if (queue.has_tokens) balance_tokens(queue);
    tidy(queue);
  }
}

void Lists::balance_tokens(Queue& queue) {
  const auto length = static_cast<std::int64_t>(length_of(queue));
  std::int64_t owed = length - std::exchange(queue.tokens_for, length);
  if (owed == 0) return;
  const std::string name = tokens_.list_for(queue.name);
  if (Queue* tokens = find({0, name}); tokens != nullptr && owed < 0) {
    trim(*tokens, ListEnd::Left, static_cast<std::uint64_t>(-owed));
  }
  // A worker that misses a token still finds the message when its wait runs out.
  if (const Answer<void> room = context_.recorder.admit(0);
      !room && room.error() == Error::DiskFull) {
    return;
  }
  for (; owed > 0; --owed) {
    const Answer<Queue*> tokens = provide({0, name}, ListEnd::Left);
    if (!tokens || !push(**tokens, ListEnd::Right, tokens_.format, tokens_.token)) return;
  }
}

}  // namespace koine
