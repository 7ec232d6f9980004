#include "access/list_handle.h"

#include <vector>

#include "core/host.h"
#include "core/list_name.h"

namespace koine {

Answer<void> ListHandle::admit(std::size_t size) { return handle_.admit(size); }

void ListHandle::hold() { handle_.hold_for_all(); }

Answer<Queue*> ListHandle::open(ListKey key, Right right) {
  KOINE_TRY(handle_.require_on_queue(right, key.name));
  Queue* queue = find(key);
  if (queue == nullptr) return queue;
  if (right == Right::Read && queue->owner != 0) return Error::QueueLocked;
  handle_.host_.topology().mark_used(*queue);
  return queue;
}

Queue* ListHandle::find(ListKey key) const {
  Lists& lists = handle_.host_.lists();
  Queue* queue = lists.find(key);
  if (queue == nullptr || !queue->list.expiry || *queue->list.expiry > handle_.wall_time()) {
    return queue;
  }
  lists.clear(*queue);
  return lists.find(key);
}

Answer<void> ListHandle::prefetch(ListKey key, ListEnd end) {
  Queue* queue = find(key);
  if (queue == nullptr) return {};
  return handle_.host_.lists().prefetch(*queue, end);
}

bool ListHandle::exists(ListKey key) {
  const Queue* queue = find(key);
  return queue != nullptr && Lists::length_of(*queue) > 0;
}

bool ListHandle::is_shared(ListKey key) const {
  const Queue* queue = handle_.host_.lists().find(key);
  return queue != nullptr && !queue->list.is_private;
}

ListVersion ListHandle::version(ListKey key) const {
  const Queue* queue = find(key);
  if (queue == nullptr) return {};
  // Offsets are never reused, so whatever is added shows in their sum.
  std::uint64_t ends = 0;
  for (const Partition& partition : queue->partitions) ends += partition.index.end();
  if (ends == 0) return {};
  const auto expiry = queue->list.expiry.value_or(WallTime()).time_since_epoch().count();
  return {queue->id, ends, Lists::length_of(*queue), static_cast<std::uint64_t>(expiry)};
}

std::uint64_t ListHandle::scan(std::uint32_t space, std::uint64_t cursor, std::size_t count,
                               const std::function<void(std::string_view name)>& visit) const {
  const auto& queues = handle_.host_.state().queues();
  auto next = queues.lower_bound(cursor);
  for (; next != queues.end() && count > 0; ++next, --count) {
    const Queue& queue = *next->second;
    const ListKey key = list_key_of(queue.name);
    if (key.space != space || Lists::length_of(queue) == 0) continue;
    if (!handle_.rights_.allow(Right::Read, key.name)) continue;
    if (!queue.list.expiry || *queue.list.expiry > handle_.wall_time()) visit(key.name);
  }
  return next == queues.end() ? 0 : next->first;
}

Answer<std::uint64_t> ListHandle::length(ListKey key) {
  const Answer<Queue*> queue = open(key, Right::Read);
  KOINE_TRY(queue);
  return *queue != nullptr ? Lists::length_of(**queue) : 0;
}

Answer<void> ListHandle::visit(ListKey key, ListEnd from, std::uint64_t skip, const Visit& visit) {
  const Answer<Queue*> queue = open(key, Right::Read);
  KOINE_TRY(queue);
  if (*queue == nullptr) return {};
  return handle_.host_.lists().visit(**queue, from, skip, visit);
}

Answer<std::uint64_t> ListHandle::push(ListKey key, ListEnd end, ByteView element, bool is_new) {
  KOINE_TRY(handle_.require_on_queue(Right::Write, key.name));
  Queue* queue = find(key);
  if (queue == nullptr || !queue->list.oldest_end) {
    const Answer<Queue*> provided = handle_.host_.lists().provide(key, opposite(end));
    KOINE_TRY(provided);
    queue = *provided;
  }
  return handle_.host_.lists().push(*queue, end, format_, element, &handle_.party_, is_new);
}

Answer<std::uint64_t> ListHandle::insert(ListKey key, ElementId anchor, ListEnd side,
                                         ByteView element) {
  const Answer<Queue*> queue = open(key, Right::Write);
  KOINE_TRY(queue);
  if (*queue == nullptr) return Error::QueueNotFound;
  return handle_.host_.lists().insert(**queue, anchor, side, format_, element);
}

Answer<std::uint64_t> ListHandle::pop(ListKey key, ListEnd end, std::uint64_t count,
                                      const std::function<void(ByteView element)>& take) {
  const Answer<Queue*> queue = open(key, Right::Read);
  KOINE_TRY(queue);
  if (*queue == nullptr) return 0U;
  return handle_.host_.lists().pop(**queue, end, count, take, handle_.party_);
}

Answer<void> ListHandle::trim(ListKey key, ListEnd end, std::uint64_t count) {
  const Answer<Queue*> queue = open(key, Right::Read);
  KOINE_TRY(queue);
  if (*queue != nullptr) handle_.host_.lists().trim(**queue, end, count);
  return {};
}

Answer<void> ListHandle::remove(ListKey key, std::span<const ElementId> elements, bool are_taken) {
  const Answer<Queue*> queue = open(key, Right::Read);
  KOINE_TRY(queue);
  if (*queue != nullptr)
    handle_.host_.lists().remove(**queue, elements, are_taken ? &handle_.party_ : nullptr);
  return {};
}

Answer<bool> ListHandle::clear(ListKey key) {
  const Answer<Queue*> queue = open(key, Right::Read);
  KOINE_TRY(queue);
  if (*queue == nullptr || Lists::length_of(**queue) == 0) return false;
  handle_.host_.lists().clear(**queue);
  return true;
}

void ListHandle::clear_all(std::uint32_t space) {
  std::vector<Queue*> doomed;
  for (const auto& [id, queue] : handle_.host_.state().queues()) {
    const ListKey key = list_key_of(queue->name);
    if (queue->list.is_private && key.space == space &&
        handle_.rights_.allow(Right::Read, key.name)) {
      doomed.push_back(queue.get());
    }
  }
  for (Queue* queue : doomed) handle_.host_.lists().clear(*queue);
}

Answer<void> ListHandle::rename(ListKey from, ListKey to) {
  KOINE_TRY(open(to, Right::Write));
  const Answer<Queue*> queue = open(from, Right::Read);
  KOINE_TRY(queue);
  if (*queue == nullptr || Lists::length_of(**queue) == 0) return Error::QueueNotFound;
  return handle_.host_.lists().rename(**queue, to);
}

std::optional<WallTime> ListHandle::expiry(ListKey key) const {
  const Queue* queue = find(key);
  return queue != nullptr ? queue->list.expiry : std::nullopt;
}

Answer<bool> ListHandle::set_expiry(ListKey key, std::optional<WallTime> when) {
  const Answer<Queue*> queue = open(key, Right::Read);
  KOINE_TRY(queue);
  if (*queue == nullptr || Lists::length_of(**queue) == 0) return false;
  handle_.host_.lists().set_expiry(**queue, when);
  return true;
}

Answer<std::unique_ptr<Subscription>> ListHandle::wait(ListKey key, ListEnd end, Waiter& waiter) {
  KOINE_TRY(open(key, Right::Read));
  const Answer<Queue*> queue = handle_.host_.lists().provide(key, end);
  KOINE_TRY(queue);
  Group* work = (*queue)->work_group();
  if (work == nullptr) return Error::GroupNotFound;
  auto subscription = handle_.add_waiter(*work, waiter);
  if (!subscription) handle_.host_.topology().delete_if_spent(**queue);
  return subscription;
}

}  // namespace koine
