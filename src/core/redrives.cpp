#include "core/redrives.h"

#include <fmt/core.h>

#include <algorithm>

namespace koine {
namespace {

constexpr std::size_t redriven_per_turn = 256;

}  // namespace

Answer<RedriveInfo> Redrives::start(Queue& source, const RedriveSpec& spec, MayEnter may_enter) {
  Group* work = source.work_group();
  if (work == nullptr) return Error::GroupNotFound;
  if (std::ranges::find(running_, source.id, &Task::source) != running_.end()) {
    return Error::QueueInUse;
  }
  if (running_.size() == running_count_max) return Error::LimitReached;
  std::erase_if(ended_,
                [this](const auto& it) { return context_.state.find_queue(it.first) == nullptr; });
  dispatcher_.refresh(*work);
  RedriveInfo info{.id = (std::uint64_t{context_.recorder.epoch()} << 32) | ++started_count_,
                   .spec = spec,
                   .started_at = context_.now.wall,
                   .planned_count = work->ready_count()};
  running_.push_back({source.id, info, std::move(may_enter), context_.now.instant});
  return info;
}

std::optional<RedriveInfo> Redrives::cancel(const Queue& source, std::uint64_t id) {
  const auto task = std::ranges::find(running_, source.id, &Task::source);
  if (task == running_.end() || task->info.id != id) return std::nullopt;
  task->info.status = RedriveStatus::Cancelled;
  remember(std::move(*task));
  running_.erase(task);
  return ended_[source.id].front();
}

std::vector<RedriveInfo> Redrives::tasks_of(const Queue& source) const {
  const auto ended = ended_.find(source.id);
  std::vector<RedriveInfo> tasks;
  if (const auto task = std::ranges::find(running_, source.id, &Task::source);
      task != running_.end()) {
    tasks.push_back(task->info);
  }
  if (ended != ended_.end()) tasks.insert(tasks.end(), ended->second.begin(), ended->second.end());
  return tasks;
}

// One task has each turn, and then goes to the back.
void Redrives::advance() {
  const auto task = std::ranges::find_if(
      running_, [this](const Task& it) { return due_time_of(it) <= context_.now.instant; });
  if (task == running_.end()) return;
  Queue* source = context_.state.find_queue(task->source);
  if (source == nullptr || source->is_retired) {
    running_.erase(task);
    return;
  }
  run(*task, *source->work_group());
  if (task->info.status == RedriveStatus::Running) {
    running_.splice(running_.end(), running_, task);
  } else {
    remember(std::move(*task));
    running_.erase(task);
  }
}

Instant Redrives::deadline() const {
  Instant first = never;
  for (const Task& task : running_) first = std::min(first, due_time_of(task));
  return first;
}

Instant Redrives::due_time_of(const Task& task) const {
  return task.awaited_progress == context_.disk_progress() ? never : task.next_move;
}

void Redrives::run(Task& task, Group& source) {
  dispatcher_.refresh(source);
  task.awaited_progress.reset();
  RedriveInfo& info = task.info;
  for (std::size_t count = 0; count < redriven_per_turn; ++count) {
    const auto lane =
        std::ranges::find_if(source.lanes, [](const Lane& it) { return it.ready_count() > 0; });
    if (lane == source.lanes.end() || info.moved_count == info.planned_count) {
      info.status = RedriveStatus::Completed;
    }
    if (info.status != RedriveStatus::Running || due_time_of(task) > context_.now.instant) break;
    move_next(task, *lane);
  }
  context_.agenda.wake(source);
}

void Redrives::move_next(Task& task, Lane& lane) {
  const auto fail = [&task](std::string reason) {
    task.info.status = RedriveStatus::Failed;
    task.info.failure = std::move(reason);
  };
  const Offset offset = lane.next_ready();
  if (context_.recorder.is_too_busy_to_copy(lane.partition->index.find(offset))) {
    task.awaited_progress = context_.disk_progress();
    return;
  }
  const auto loaded = context_.loader.fetch(lane, offset);
  if (!loaded && loaded.error() == Loader::Absence::Gone) return;
  const Answer<void> room = loaded ? context_.recorder.admit(loaded->entry.size) : Error::Busy;
  if (!room) {
    if (room.error() != Error::Busy) fail("The disk is full.");
    task.awaited_progress = context_.disk_progress();
    return;
  }
  copy_.append(loaded->stored);
  const Result<void> forwarded =
      forward(task, parse_stored(copy_.view()).value_or(StoredMessage{}));
  copy_.clear();
  copy_.trim(scratch_capacity_kept);
  if (!forwarded) {
    fail(forwarded.error().message);
    return;
  }
  lane.group->remove_ready_bytes(loaded->entry.body_size);
  context_.recorder.record_settled(lane, Run::of(offset));
  ++task.info.moved_count;
  if (const std::optional<std::uint32_t> rate = task.info.spec.messages_per_second) {
    const Duration interval = Duration(std::chrono::seconds(1)) / std::max(*rate, 1U);
    // A late turn is made up for, but a long wait earns no burst.
    task.next_move = std::max(task.next_move, context_.now.instant - interval) + interval;
  }
}

Result<void> Redrives::forward(const Task& task, const StoredMessage& message) {
  const Trail trail = decode_trail(message.trail);
  const std::optional<std::string>& chosen = task.info.spec.destination;
  if (!chosen && trail.deaths.empty()) {
    return Failure{"A message is not a dead letter, so it has no queue to go back to."};
  }
  const std::string& name = chosen ? *chosen : trail.deaths.front().queue;
  const auto because = [&name](std::string_view reason) {
    return Failure{fmt::format("The queue '{}' {}.", name, reason)};
  };
  Queue* destination = context_.state.find_queue(name);
  if (!task.may_enter(name)) return because("needs a right that the user lacks");
  if (destination == nullptr) return because("does not exist");
  if (destination->id == task.source) return because("is the source itself");
  RawMessage raw = message.raw;
  raw.exchange = {};
  raw.routing_key = name;
  if (!chosen && !trail.deaths.front().keys.empty()) {
    raw.exchange = trail.deaths.front().exchange;
    raw.routing_key = trail.deaths.front().keys.front();
  }
  PublishOptions options{.priority = message.priority, .may_wait = false};
  options.makes_durable = context_.state.find_queue(task.source)->is_kept();
  options.ordering_key = message.ordering_key;
  const Answer<PublishReceipt> receipt = publisher_.send(*destination, raw, options);
  if (!receipt || receipt->refused) return because("is full");
  return {};
}

void Redrives::remember(Task task) {
  std::vector<RedriveInfo>& ended = ended_[task.source];
  if (ended.size() == remembered_count_max) ended.pop_back();
  ended.insert(ended.begin(), std::move(task.info));
}

}  // namespace koine
