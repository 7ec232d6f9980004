#pragma once

#include "core/ageing.h"
#include "core/logs.h"
#include "core/publishing.h"
#include "core/router.h"
#include "core/screen.h"
#include "core/topology.h"
#include "core/trail.h"

namespace koine {

/// Puts messages into the queues of their route. Each is stored once, however many it enters.
class Publisher {
 public:
  Publisher(const Context& context, Logs& logs, Ageing& ageing, Topology& topology)
      : context_(context),
        logs_(logs),
        ageing_(ageing),
        topology_(topology),
        screen_(context),
        router_(context.state, context.codecs) {}

  /// Fails as `publish` would, without doing anything.
  [[nodiscard]] Answer<void> check_exchange(std::string_view name) const {
    return router_.check_entry(name);
  }

  /// How many queues a message would enter now.
  std::size_t count_targets(const RawMessage& message, std::span<const std::string> more_keys) {
    const Answer<const Route*> route = router_.route(message, more_keys);
    return route ? (*route)->queues.size() + (*route)->stops.size() : 0;
  }

  /// Whether the delayed message would enter the queue if it fell due now.
  bool would_reach(const StoredMessage& message, Id resume_at, const Queue& queue);
  /// Why the queue refuses the message as malformed, which is then counted. Empty if it does not.
  std::string_view violation_of(Queue& queue, const RawMessage& message, const Party* party);
  /// The same, of all the queues that it would enter now.
  bool has_violation(const RawMessage& message, std::span<const std::string> more_keys,
                     const Party* party);

  /// `party` may be null. Requires: the message's size was admitted by the recorder.
  Answer<PublishReceipt> publish(const RawMessage& message, const PublishOptions& options,
                                 Party* party);
  /// Whether the queue would take all of so many messages, with that size of bodies in all. Fails
  /// with `LimitReached` if not, or with `Busy` if its consumers are about to make room.
  Answer<void> check_room(const Queue& queue, std::uint64_t count, std::size_t body_size) const;
  /// Like `publish`, straight to one queue.
  Answer<PublishReceipt> send(Queue& queue, const RawMessage& message,
                              const PublishOptions& options, Party* party);

  // These three are for a message that the broker itself moves.
  // Requires: its size was admitted, and it does not point into the recorder.

  /// False, with nothing done, if a full queue would refuse it.
  bool forward_dead_letter(StoredMessage message, const Trail& trail, const Lane& from,
                           Offset offset);
  /// To one group of a queue, or with null to all that want it. Fails, with nothing done, with
  /// `LimitReached` if the queue is full and `GroupNotFound` if no group wants it.
  Answer<void> put_back(StoredMessage message, Queue& queue, const Group* group, const Lane& from,
                        Offset offset);
  /// Fails as that would.
  Answer<void> check_put_back(const RawMessage& message, const Queue& queue, const Group* group);
  /// See `Router::reroute` for `resume_at`. Gives the full queues that refused it; the others have
  /// it.
  std::vector<Id> forward_delayed(StoredMessage message, Id resume_at);

 private:
  /// A message on its way into queues.
  struct Arrival {
    const StoredMessage& message;
    const PublishOptions& options;
    PublishReceipt& receipt;
    /// Null if it is no client that sends it now.
    Party* party = nullptr;
    /// It has been in the broker before.
    bool is_moved = false;
    /// If set, no other group gets it.
    const Group* only_group = nullptr;
  };

  /// A queue that a message enters.
  struct Entrance {
    Partition* partition = nullptr;
    /// It is dead-lettered at once.
    bool is_refused = false;
    /// To be remembered.
    std::optional<Screen::Digest> identity;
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
  void place(const Arrival& arrival, std::span<Queue* const> queues);
  /// Nothing if the message stays out of the queue.
  std::optional<Entrance> approach(Queue& queue, const Arrival& arrival);
  /// False if the queue's policy keeps the message out.
  bool pass_screen(Queue& queue, const Arrival& arrival, std::optional<Screen::Digest>& identity);
  /// For a delayed message that is screened when it falls due. It ends the life of any route.
  void spare_if_given_back(const StoredMessage& message, const std::vector<Route::Stop>& stops,
                           const Party* party);
  void note_violation(Queue& queue, std::string violation);
  /// Sends an invalid message on to the queue's dead letters. False if there is no room for that.
  bool divert(Queue& queue, const Arrival& arrival);
  void note_refusal(Queue& queue, const RawMessage& message, const Party* party,
                    bool is_invalid) const;
  /// Notes the groups that do not want the message. False if that is all of them.
  bool poll_groups(const Queue& queue, const RawMessage& message, const Group* only_group);
  void finish_placing(const Entry& entry, const Arrival& arrival);
  void delay(const StoredMessage& message, std::span<const Route::Stop> stops,
             const Party* party = nullptr);

  const Context& context_;
  Logs& logs_;
  Ageing& ageing_;
  Topology& topology_;
  Screen screen_;
  Router router_;
  std::string violation_;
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
