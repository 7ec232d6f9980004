#pragma once

#include "core/ageing.h"
#include "core/logs.h"
#include "core/publishing.h"
#include "core/router.h"
#include "core/trail.h"

namespace koine {

/// Puts messages into the queues of their route. Each is stored once, however many it enters.
class Publisher {
 public:
  Publisher(const Context& context, Logs& logs, Ageing& ageing)
      : context_(context), logs_(logs), ageing_(ageing), router_(context.state, context.codecs) {}

  /// Fails as `publish` would, without doing anything.
  [[nodiscard]] Answer<void> check_exchange(std::string_view name) const {
    return router_.check_entry(name);
  }

  /// How many queues a message would enter now.
  std::size_t count_targets(const RawMessage& message, std::span<const std::string> more_keys) {
    const Answer<const Route*> route = router_.route(message, more_keys);
    return route ? (*route)->queues.size() + (*route)->stops.size() : 0;
  }

  /// Requires: its size was admitted by the recorder.
  Answer<PublishReceipt> publish(const RawMessage& message, const PublishOptions& options);
  /// Whether the queue would take all of so many messages, with that size of bodies in all. Fails
  /// with `LimitReached` if not, or with `Busy` if its consumers are about to make room.
  Answer<void> check_room(const Queue& queue, std::uint64_t count, std::size_t body_size) const;
  /// Like `publish`, straight to one queue.
  Answer<PublishReceipt> send(Queue& queue, const RawMessage& message,
                              const PublishOptions& options);

  // These two route a message that the broker itself moves.
  // Requires: its size was admitted, and it does not point into the recorder.

  /// False, with nothing done, if a full queue would refuse it.
  bool forward_dead_letter(StoredMessage message, const Trail& trail);
  /// See `Router::reroute` for `resume_at`. Gives the full queues that refused it; the others have
  /// it.
  std::vector<Id> forward_delayed(StoredMessage message, Id resume_at);

 private:
  /// A queue that a message enters.
  struct Entrance {
    Partition* partition = nullptr;
    /// It is dead-lettered at once.
    bool is_refused = false;
  };

  /// A group that does not want a message, and its queue's place among the targets.
  struct Abstention {
    Group* group = nullptr;
    std::size_t target = 0;
  };

  [[nodiscard]] Answer<StoredMessage> to_stored(const RawMessage& message,
                                                const PublishOptions& options) const;
  [[nodiscard]] bool must_wait_for(const Queue& queue, const RawMessage& message,
                                   const PublishOptions& options);
  bool is_repeat(const Queue& queue, const PublishOptions& options, PublishReceipt& receipt) const;
  /// Notes what it means for the queue that it has accepted a message from this publisher.
  void accept(Queue& queue, const PublishOptions& options) const;
  void place(const StoredMessage& message, std::span<Queue* const> queues,
             const PublishOptions& options, PublishReceipt& receipt);
  /// Nothing if the message stays out of the queue.
  std::optional<Entrance> approach(Queue& queue, const StoredMessage& message,
                                   const PublishOptions& options, PublishReceipt& receipt);
  /// Notes the groups that do not want the message. False if that is all of them.
  bool poll_groups(const Queue& queue, const RawMessage& message);
  void finish_placing(const Entry& entry, const PublishOptions& options);
  void delay(const StoredMessage& message, std::span<const Route::Stop> stops);

  const Context& context_;
  Logs& logs_;
  Ageing& ageing_;
  Router router_;
  std::vector<record::Target> targets_;
  /// One for each target.
  std::vector<Entrance> entrances_;
  std::vector<Abstention> abstentions_;
  std::vector<Queue*> forwarded_;
  /// What the filters of groups have spent on the message in hand, and since a publish last waited.
  std::uint64_t message_effort_ = 0;
  std::uint64_t effort_ = 0;
};

}  // namespace koine
