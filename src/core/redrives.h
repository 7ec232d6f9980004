#pragma once

#include <functional>
#include <list>
#include <map>

#include "core/dispatcher.h"
#include "core/publisher.h"
#include "core/redrive_types.h"
#include "core/trail.h"

namespace koine {

/// Where a redriven message goes.
struct Homecoming {
  Queue* queue = nullptr;
  /// Null for all that want it.
  const Group* group = nullptr;
};

/// Moves a queue's ready messages to other queues, with no client attached. Each leaves and arrives
/// in one batch, and arrives as new: with no deaths, deliveries or time to live. A restart ends the
/// tasks and forgets them.
class Redrives {
 public:
  static constexpr std::size_t running_count_max = 100;
  /// For each source.
  static constexpr std::size_t remembered_count_max = 10;

  /// Whether whoever started the task may put a message into the queue of that name.
  using MayEnter = std::function<bool(std::string_view queue)>;

  Redrives(const Context& context, Publisher& publisher, Dispatcher& dispatcher)
      : context_(context), publisher_(publisher), dispatcher_(dispatcher) {}

  /// Fails with `QueueInUse` while the source has a task running.
  Answer<RedriveInfo> start(Queue& source, const RedriveSpec& spec, MayEnter may_enter);
  /// Nothing if no such task is running.
  std::optional<RedriveInfo> cancel(const Queue& source, std::uint64_t id);
  /// The latest first.
  [[nodiscard]] std::vector<RedriveInfo> tasks_of(const Queue& source) const;

  // For one message. A failure follows "because".
  /// The queue named `chosen`, or else the group where the trail says that it last died.
  Result<Homecoming> find_home(const Queue& source, const RawMessage& message, const Trail& trail,
                               const std::optional<std::string>& chosen, const MayEnter& may_enter);
  /// Takes the ready message at `offset` from the lane, and puts `message` there in its place,
  /// with `headers` as its only amendments. Requires: its size was admitted, and it does not point
  /// into the recorder.
  Result<void> move(Lane& lane, Offset offset, StoredMessage message, const Homecoming& home,
                    const Table& headers = {});

  /// Moves a bounded number.
  void advance();
  [[nodiscard]] Instant deadline() const;

 private:
  struct Task {
    Id source = 0;
    RedriveInfo info;
    MayEnter may_enter;
    Instant next_move;
    /// Set while it waits for `Context::disk_progress` to differ from this.
    std::optional<std::uint64_t> awaited_progress;
  };

  [[nodiscard]] Instant due_time_of(const Task& task) const;
  void run(Task& task, Group& source);
  void move_next(Task& task, Lane& lane);

  void remember(Task task);

  const Context& context_;
  Publisher& publisher_;
  Dispatcher& dispatcher_;
  std::list<Task> running_;
  /// By source, the latest first.
  std::map<Id, std::vector<RedriveInfo>> ended_;
  std::uint32_t started_count_ = 0;
  Buffer copy_;
};

}  // namespace koine
