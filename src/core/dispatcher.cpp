#include "core/dispatcher.h"

#include <algorithm>

#include "core/turns.h"

namespace koine {
namespace {

/// Bounds on one turn, so that sockets and heartbeats get theirs.
constexpr std::size_t offers_per_turn = 8192;
constexpr std::size_t offers_per_group = 256;

/// Requires: every consumer of the group takes every message.
Consumer* next_in_turn(const Group& group) {
  for (const auto& selection : group.selections) {
    Consumer* consumer = selection->next_ready();
    if (consumer != nullptr || selection->strict_members > 0) return consumer;
  }
  return nullptr;
}

/// No lane if nothing is ready.
Handover::Pick next_in(Group& group) {
  for (std::size_t rank = 0; rank < group.lanes.size(); ++rank) {
    Lane& lane = group.lanes[lane_by_rank(group, rank)];
    if (lane.ready_count() > 0) return {&lane, lane.next_ready()};
  }
  return {};
}

}  // namespace

void Dispatcher::recover(Lane& lane) {
  leases_.recover(lane);
  horizons_.inherit(lane);
}

Answer<bool> Dispatcher::pull(Group& group, const TakeSpec& spec, Sink& sink) {
  context_.agenda.wake(group);
  refresh(group);
  for (std::size_t offers = 0; offers < offers_per_turn; ++offers) {
    const Handover::Pick next = next_in(group);
    if (next.lane == nullptr) return false;
    const auto loaded = context_.loader.fetch(*next.lane, next.offset);
    const Handover::Outcome outcome = loaded ? handover_.offer(next, *loaded, spec, sink, nullptr)
                                             : Handover::outcome_of(loaded.error());
    if (outcome == Handover::Outcome::Loading) return Error::Busy;
    if (outcome != Handover::Outcome::Dropped) return true;
  }
  context_.agenda.is_awaited = true;
  return Error::Busy;
}

void Dispatcher::refresh(Group& group) {
  if (group.queue->is_watched && !group.has_ready_consumer()) tidy(group);
}

void Dispatcher::advance() {
  auto& awake = context_.agenda.groups;
  if (const std::uint64_t loaded = context_.loader.progress(); loaded != loader_progress_) {
    loader_progress_ = loaded;
    for (; !loading_.empty(); loading_.pop_front()) context_.agenda.wake(loading_.front());
  }
  for (std::size_t offers = 0; offers < offers_per_turn && !awake.empty();) {
    Group& group = awake.front();
    awake.pop_front();
    offers += serve(group);
  }
  horizons_.close_quiet();
  if (std::exchange(context_.agenda.is_awaited, false)) ++progress_;
}

Instant Dispatcher::deadline() const {
  const bool has_loaded = !loading_.empty() && loader_progress_ != context_.loader.progress();
  const bool has_work = has_loaded || !context_.agenda.groups.empty() || context_.agenda.is_awaited;
  return has_work ? context_.now.instant : horizons_.deadline();
}

std::size_t Dispatcher::serve(Group& group) {
  Matchmaker::Round round =
      group.selective_count > 0 ? matchmaker_.serve(group) : serve_in_turns(group);
  if (round.is_loading) await_loader(group);
  if (round.has_moved) {
    context_.agenda.wake(group);
  } else if (!round.is_loading && group.queue->is_watched) {
    const std::uint64_t ready = group.ready_count();
    tidy(group);
    round.work += ready - group.ready_count();
  }
  return round.work + 1;
}

Matchmaker::Round Dispatcher::serve_in_turns(Group& group) {
  Matchmaker::Round round;
  for (; round.work < offers_per_group; ++round.work) {
    Consumer* consumer = next_in_turn(group);
    const Handover::Pick next = consumer != nullptr ? next_in(group) : Handover::Pick{};
    if (next.lane == nullptr) return round;
    const auto loaded = context_.loader.fetch(*next.lane, next.offset);
    if (loaded) handover_.offer(next, *loaded, *consumer);
    round.is_loading = !loaded && loaded.error() == Loader::Absence::Loading;
    if (round.is_loading) return round;
  }
  round.has_moved = true;
  return round;
}

void Dispatcher::await_loader(Group& group) {
  if (!is_listed<AwaitingLoader>(group)) loading_.push_back(group);
}

void Dispatcher::tidy(Group& group) {
  const Retention::Outcome outcome = retention_.tidy(group);
  if (outcome == Retention::Outcome::Unfinished) context_.agenda.wake(group);
  if (outcome == Retention::Outcome::Loading) await_loader(group);
}

}  // namespace koine
