#pragma once

#include <functional>
#include <span>
#include <string>

#include "access/host_handle.h"
#include "core/list_types.h"

namespace koine {

/// Queues as lists with two ends. A list is the bodies of the ready messages of a queue's work
/// group, and one that is empty is missing. docs/redis.md has the rules for users.
///
/// No call waits for the disk or for room, so that many can make one atomic step: call `admit`
/// before the step, and `hold` before answering it. Looking needs the right to read the list's
/// name, as does taking; adding needs the right to write it. A failed read gives `Busy`.
class ListHandle {
 public:
  /// Must not call back into the host. Returning false ends the walk. The view lasts for the call.
  using Visit = std::function<bool(ElementId id, ByteView element)>;

  /// What is pushed is stored as messages of `format`, with an empty head.
  ListHandle(HostHandle& handle, Format format) : handle_(handle), format_(format) {}

  /// Whether `size` more bytes may be stored now. Fails with `Busy` or `DiskFull`.
  Answer<void> admit(std::size_t size);
  /// Holds the link's later output until all that has been done, by anybody, is durable.
  void hold();
  /// `Busy`, with a read started, if the element at that end has left memory, and also while
  /// waiters are about to be served. A door that can stall asks this before it pops, so that it
  /// overtakes nobody and draining a backlog does not block the broker.
  Answer<void> prefetch(ListKey key, ListEnd end);

  // These four need no right.

  [[nodiscard]] bool exists(ListKey key);
  /// Whether the name is that of a queue, empty or not, that has been used as more than a list.
  [[nodiscard]] bool is_shared(ListKey key) const;
  /// Differs from an earlier one if the list may have changed since.
  [[nodiscard]] ListVersion version(ListKey key) const;
  /// Calls `visit` for some of the lists that exist, looking at `count` queues at most. Start with
  /// cursor 0. Gives the next cursor, or 0 at the end. `visit` must not call back into the host.
  std::uint64_t scan(std::uint32_t space, std::uint64_t cursor, std::size_t count,
                     const std::function<void(std::string_view name)>& visit) const;

  Answer<std::uint64_t> length(ListKey key);
  /// Walks inwards from `from`, after stepping over `skip` elements without reading them.
  Answer<void> visit(ListKey key, ListEnd from, std::uint64_t skip, const Visit& visit);

  /// These two give the new length. They fail with `LimitReached` if the queue is full, or if there
  /// are too many lists. `element` must not be a view that `visit` gave.
  /// A policy may keep out one that `is_new`, but never one that is being moved.
  Answer<std::uint64_t> push(ListKey key, ListEnd end, ByteView element, bool is_new = false);
  /// Puts it next to `anchor`, on that side. Requires: `anchor` is in the list.
  Answer<std::uint64_t> insert(ListKey key, ElementId anchor, ListEnd side, ByteView element);

  /// Shows up to `count` elements to `take`, and removes them. Gives their number. Expired
  /// messages at that end go too, even if `count` is 0.
  Answer<std::uint64_t> pop(ListKey key, ListEnd end, std::uint64_t count,
                            const std::function<void(ByteView element)>& take);
  /// Removes up to `count` elements unread.
  Answer<void> trim(ListKey key, ListEnd end, std::uint64_t count);
  /// Requires: they came from `visit`, and the list has only grown since.
  /// With `are_taken` they count as popped.
  Answer<void> remove(ListKey key, std::span<const ElementId> elements, bool are_taken = false);
  /// Empties the list. False if it was missing.
  Answer<bool> clear(ListKey key);
  /// Empties every list of the space that is not shared and that the user may read.
  void clear_all(std::uint32_t space);
  /// Keeps its expiry. Fails with `QueueNotFound` if `from` is missing, and with `NameTaken` if
  /// either is shared or `to` exists.
  Answer<void> rename(ListKey from, ListKey to);

  /// When the list will be emptied. It is forgotten when the list is empty.
  [[nodiscard]] std::optional<WallTime> expiry(ListKey key) const;
  /// False if the list is missing.
  Answer<bool> set_expiry(ListKey key, std::optional<WallTime> when);

  /// Like `HostHandle::wait`, for a client that will pop at `end`. The queue exists meanwhile, so
  /// that other doors can send to it.
  Answer<std::unique_ptr<Subscription>> wait(ListKey key, ListEnd end, Waiter& waiter);

 private:
  /// Null if there is no such queue.
  Answer<Queue*> open(ListKey key, Right right);
  /// Empties it first if it has expired.
  [[nodiscard]] Queue* find(ListKey key) const;

  HostHandle& handle_;
  const Format format_;
};

}  // namespace koine
