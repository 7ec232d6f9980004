#pragma once

#include <functional>

#include "core/publisher.h"
#include "core/topology.h"

namespace koine {

/// The ready messages of a queue's work group, as a list with two ends. Nothing here waits: what
/// has left memory is read on the spot. After a change the queue may be gone.
class Lists {
 public:
  using Visit = std::function<bool(ElementId, ByteView)>;

  Lists(const Context& context, Topology& topology, Publisher& publisher, const TokenRule& tokens)
      : context_(context), topology_(topology), publisher_(publisher), tokens_(tokens) {}

  /// Null if there is no such queue.
  [[nodiscard]] Queue* find(ListKey key);
  /// Creates a private list if there is no such queue. Orients it, so that `end` is the oldest.
  Answer<Queue*> provide(ListKey key, ListEnd oldest_end);
  [[nodiscard]] static std::uint64_t length_of(const Queue& queue);

  /// Fails if the element at that end is being read.
  Answer<void> prefetch(Queue& queue, ListEnd end) const;
  Answer<void> visit(Queue& queue, ListEnd from, std::uint64_t skip, const Visit& visit);

  /// These two give the new length. `party` may be null. Only what `is_new`, and not moved from
  /// elsewhere, is screened.
  Answer<std::uint64_t> push(Queue& queue, ListEnd end, Format format, ByteView element,
                             Party* party = nullptr, bool is_new = false);
  Answer<std::uint64_t> insert(Queue& queue, ElementId anchor, ListEnd side, Format format,
                               ByteView element);

  Answer<std::uint64_t> pop(Queue& queue, ListEnd end, std::uint64_t count,
                            const std::function<void(ByteView)>& take, Party& party);
  void trim(Queue& queue, ListEnd end, std::uint64_t count);
  /// With a `taker` they count as popped by it.
  void remove(Queue& queue, std::span<const ElementId> elements, Party* taker = nullptr);
  void clear(Queue& queue);
  Answer<void> rename(Queue& queue, ListKey to);
  void set_expiry(Queue& queue, std::optional<WallTime> when);

  /// Takes up a queue that was recovered.
  void resume(Queue& queue);
  /// Empties the lists that have expired, and follows what others have done to lists.
  void advance();
  [[nodiscard]] Instant deadline() const {
    return context_.agenda.lists.empty() ? expiries_.deadline() : context_.now.instant;
  }

 private:
  /// A run of a lane's ready messages.
  struct Stretch {
    Lane* lane = nullptr;
    Run run;
  };

  [[nodiscard]] static bool is_oldest(const Queue& queue, ListEnd end);
  /// Requires: the list is not empty.
  static Stretch stretch_at(Queue& queue, bool at_oldest);
  void orient(Queue& queue, ListEnd oldest_end) const;
  /// No lane if the work group did not take it.
  Answer<Stretch> append(Queue& queue, Format format, ByteView element, Party* party = nullptr,
                         bool is_new = false);
  void settle(Stretch stretch) const;
  /// Follows each change that a list's own user makes.
  void finish_change(Queue& queue, std::uint64_t length_before);
  void tidy(Queue& queue);
  void balance_tokens(Queue& queue);

  const Context& context_;
  Topology& topology_;
  Publisher& publisher_;
  const TokenRule& tokens_;
  QueueTimers expiries_;
  std::string name_;
};

}  // namespace koine
