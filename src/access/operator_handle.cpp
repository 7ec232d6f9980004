#include "access/operator_handle.h"

#include <algorithm>

#include "core/diagnosis.h"
#include "core/host.h"
#include "core/list_name.h"

namespace koine {

const State& OperatorHandle::state() const { return handle_.host_.state(); }
const Meter& OperatorHandle::meter() const { return handle_.host_.context().meter; }
const Parties& OperatorHandle::parties() const { return handle_.host_.context().parties; }
const Codecs& OperatorHandle::codecs() const { return handle_.host_.codecs(); }
const Now& OperatorHandle::now() const { return handle_.host_.now(); }
OperatorHandle::DiskUse OperatorHandle::disk_use() const {
  const Recorder& recorder = handle_.host_.recorder();
  return {recorder.commit_count(), recorder.committed_size(),
          handle_.host_.loader().damaged_count()};
}

bool OperatorHandle::is_disk_full() const { return handle_.host_.recorder().is_disk_full(); }

bool OperatorHandle::may_see(std::string_view name) {
  return std::ranges::any_of(all_rights,
                             [&](Right right) { return handle_.rights_.allow(right, name); });
}

bool OperatorHandle::may_see(const Queue& queue) {
  return !queue.is_retired && is_valid_queue_name(queue.name) && may_see(queue.name);
}

bool OperatorHandle::may_write(std::string_view queue) {
  return handle_.rights_.allow(Right::Write, queue);
}

std::optional<WallTime> OperatorHandle::history_start() const {
  const auto& chunks = handle_.host_.context().history.chunks();
  if (chunks.empty()) return std::nullopt;
  return chunks.front().start;
}

bool OperatorHandle::go_on(Story& story) const {
  return story.go_on(handle_.host_.context().history, codecs());
}

Answer<const Queue*> OperatorHandle::find_queue(std::string_view name) {
  KOINE_TRY(handle_.check_any_right(name));
  const Queue* queue = state().find_queue(name);
  if (queue == nullptr) return Error::QueueNotFound;
  return queue;
}

Answer<Queue*> OperatorHandle::open(std::string_view name,
                                    const std::optional<std::string>& group) {
  KOINE_TRY(handle_.check_read(name));
  Queue* queue = state().find_queue(name);
  if (queue == nullptr) return Error::QueueNotFound;
  if (group && queue->find_group(*group) == nullptr) return Error::GroupNotFound;
  return queue;
}

Answer<std::vector<Finding>> OperatorHandle::diagnose(std::string_view name, bool may_wait) {
  const Answer<Queue*> queue = open(name);
  KOINE_TRY(queue);
  return koine::diagnose(handle_.host_.context(), handle_.host_.publisher(), **queue, may_wait);
}

Answer<std::uint64_t> OperatorHandle::purge(std::string_view name,
                                            const std::optional<std::string>& group,
                                            bool with_delayed) {
  const Answer<Queue*> opened = open(name, group);
  KOINE_TRY(opened);
  Queue& queue = **opened;
  Host& host = handle_.host_;
  std::uint64_t count = 0;
  for (const auto& purged : queue.groups) {
    if (group && purged->name != *group) continue;
    count = std::max(count, host.topology().purge(*purged) + host.leases().purge_backoffs(*purged));
  }
  if (with_delayed) {
    count += queue.tickets.size();
    host.topology().cancel_delayed(queue);
  }
  tidy(queue);
  handle_.hold_for(queue);
  return count;
}

Scan::Step OperatorHandle::next(Scan& scan, Queue& queue, Sight& sight) {
  return scan.next(handle_.host_.context(), handle_.host_.publisher(), queue, sight);
}

Answer<void> OperatorHandle::check_removal(const Sight& sight) {
  const Exchange* exchange =
      sight.delayed ? state().find_exchange(sight.delayed->exchange) : nullptr;
  return exchange != nullptr ? handle_.require_on_exchange(Right::Configure, exchange->name)
                             : Answer<void>();
}

bool OperatorHandle::remove(Queue& queue, const std::optional<std::string>& group,
                            const Sight& sight) {
  Host& host = handle_.host_;
  std::uint64_t count = 0;
  if (sight.delayed) {
    host.topology().cancel_delayed(*sight.delayed, queue.name);
    ++count;
  }
  for (const auto& holder : queue.groups) {
    if (sight.delayed || (group && holder->name != *group)) continue;
    count +=
        host.leases().accept_run(holder->lanes[sight.place.partition], Run::of(sight.place.offset),
                                 Happening::Deleted, &handle_.party_);
    host.context().agenda.wake(*holder);
  }
  tidy(queue);
  handle_.hold_for_all();
  return count > 0;
}

void OperatorHandle::tidy(Queue& queue) {
  if (queue.list.oldest_end && !is_listed<AsList>(queue))
    handle_.host_.context().agenda.lists.push_back(queue);
}

Result<Homecoming> OperatorHandle::find_home(const Queue& queue, const RawMessage& message,
                                             const Trail& trail,
                                             const std::optional<std::string>& chosen) {
  return handle_.host_.redrives().find_home(
      queue, message, trail, chosen, [this](std::string_view name) { return may_write(name); });
}

Result<void> OperatorHandle::redrive(const Sight& sight, const StoredMessage& message,
                                     const Homecoming& home, const Table& headers) {
  KOINE_TRY(handle_.host_.redrives().move(*sight.lane, sight.place.offset, message, home, headers));
  handle_.hold_for_all();
  return {};
}

}  // namespace koine
