#include "core/redrives.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "core/screen.h"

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
  const StoredMessage message = parse_stored(copy_.view()).value_or(StoredMessage{});
  const Result<Homecoming> home =
      find_home(*lane.group->queue, message.raw, decode_trail(message.trail),
                task.info.spec.destination, task.may_enter);
  const Result<void> forwarded = home ? move(lane, offset, message, *home) : home.error();
  copy_.reset(scratch_capacity_kept);
  if (!forwarded) {
    fail(fmt::format("A message cannot be moved, because {}.", forwarded.error().message));
    return;
  }

  ++task.info.moved_count;
  if (const std::optional<std::uint32_t> rate = task.info.spec.messages_per_second) {
    const Duration interval = Duration(std::chrono::seconds(1)) / std::max(*rate, 1U);
    // A late turn is made up for, but a long wait earns no burst.
    task.next_move = std::max(task.next_move, context_.now.instant - interval) + interval;
  }
}

Result<Homecoming> Redrives::find_home(const Queue& source, const RawMessage& message,
                                       const Trail& trail, const std::optional<std::string>& chosen,
                                       const MayEnter& may_enter) {
  if (!chosen && trail.deaths.empty())
    return Failure{"it is not a dead letter, so it has no queue to go back to"};
  const std::string& name = chosen ? *chosen : trail.deaths.front().queue;
  const auto because = [&name](std::string_view reason) {
    return Failure{fmt::format("the queue {} {}", in_quotes(name), reason)};
  };
  Homecoming home{context_.state.find_queue(name)};
  if (!may_enter(name)) return because("needs a right that the user lacks");
  if (home.queue == nullptr) return because("does not exist");
  if (home.queue == &source) return because("is the source itself");
  if (!chosen && trail.last_group) {
    home.group = home.queue->find_group(*trail.last_group);
    if (home.group == nullptr)
      return because("no longer has the group " + in_quotes(*trail.last_group));
  }
  if (const std::string violation = Screen::violation_of(*home.queue, message);
      !violation.empty()) {
    return because("finds that " + violation);
  }
  const Answer<void> room = publisher_.check_put_back(message, *home.queue, home.group);
  if (!room)
    return because(room.error() == Error::LimitReached ? "is full" : "has no group that wants it");
  return home;
}

Result<void> Redrives::move(Lane& lane, Offset offset, StoredMessage message,
                            const Homecoming& home, const Table& headers) {
  const Trail trail = decode_trail(message.trail);
  message.raw.exchange = {};
  message.raw.routing_key = home.queue->name;
  message.partition.reset();
  if (!trail.deaths.empty() && trail.deaths.front().queue == home.queue->name) {
    const Death& death = trail.deaths.front();
    message.partition = trail.last_partition;
    if (!death.keys.empty()) {
      message.raw.exchange = death.exchange;
      message.raw.routing_key = death.keys.front();
    }
  }
  const std::string amendments = headers.empty() ? "" : encode_trail({.amended_headers = headers});
  message.trail = amendments;
  message.time_to_live.reset();
  message.origin = 0;
  if (!publisher_.put_back(message, *home.queue, home.group, lane, offset))
    return Failure{"its queue does not take it"};
  if (const Entry* entry = lane.partition->index.find(offset))
    lane.group->remove_ready_bytes(entry->body_size);
  context_.recorder.record_settled(lane, Run::of(offset));
  context_.agenda.wake(*lane.group);
  return {};
}

void Redrives::remember(Task task) {
  std::vector<RedriveInfo>& ended = ended_[task.source];
  if (ended.size() == remembered_count_max) ended.pop_back();
  ended.insert(ended.begin(), std::move(task.info));
}

}  // namespace koine
