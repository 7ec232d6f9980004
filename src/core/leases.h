#pragma once

#include <set>
#include <tuple>

#include "core/roster.h"

namespace koine {

/// The deliveries that have not been settled. A message has at most one lease in each group.
class Leases {
 public:
  Leases(const Context& context, Roster& roster) : context_(context), roster_(roster) {}

  /// Makes ready again what the lane had leased when the broker last stopped.
  void recover(Lane& lane);

  /// `holder` is null for a pull. Requires: the message is ready or deferred.
  Taken& grant(Lane& lane, Offset offset, std::uint32_t body_size, Consumer* holder,
               const TakeSpec& spec);
  /// Sets headers that the group's later deliveries of the message show, and its dead letter too.
  Answer<void> amend(const LeaseToken& token, const Table& headers);
  /// Gives the barrier behind which the settlement is durable.
  Answer<Barrier> settle(const LeaseToken& token, Settlement settlement);
  /// False once it has run out or been settled.
  [[nodiscard]] bool is_live(const LeaseToken& token) const;
  /// Gives a lease that has not ended this long from now.
  Answer<void> renew(const LeaseToken& token, Duration duration);
  /// Settles as accepted all that the group has leased or deferred.
  void accept_all(Group& group);

  // These go by offset, not by token. They leave alone what waits to be dead-lettered.
  /// Settles as accepted what the lane has of `run`, whoever holds it, and gives their number.
  /// With `happening`, the history tells of it. `party` may be null.
  std::uint64_t accept_run(Lane& lane, Run run, std::optional<Happening> happening = std::nullopt,
                           const Party* party = nullptr);
  /// Ends the consumer's lease of that message, if it has one, or else all its leases.
  void release_held(const Consumer& consumer, std::optional<Place> place, Settlement settlement);
  /// Ends the lane's leases, and makes fresh again all that is retained from `from` on.
  /// Requires: its group has a name.
  void rewind(Lane& lane, Offset from);

  /// The consumer is passed over for this long.
  void rest(Consumer& consumer, Duration duration);

  /// Settles all that the group has backing off, and gives their number.
  std::uint64_t purge_backoffs(Group& group);

  /// Releases a bounded number of the leases and backoffs that have run out.
  void advance();
  [[nodiscard]] Instant deadline() const;
  /// From now on consumers leave because the broker stops, which counts against no message.
  void stop() { stopping_ = true; }

 private:
  /// Null if the token is stale.
  [[nodiscard]] Taken* find(const LeaseToken& token) const;
  void rest_after(const Queue& queue, const Taken& taken, Consumer& holder);
  void end_rests();
  void end(Lane& lane, Offset offset, Taken& taken);
  void give_up(Lane& lane, Offset offset, const Taken& taken, DeathReason reason);
  void release(Lane& lane, Offset offset, Taken& taken, Settlement settlement);
  void make_ready(Lane& lane, Offset offset, std::uint32_t body_size) const;
  /// Lets others have the ordering key that the message held.
  void free_key(Lane& lane, Offset offset) const;
  /// For a message that is settled while it is ready again or backing off.
  void stop_waiting(Lane& lane, Offset offset, Taken& taken);
  void note(const Lane& lane, Offset offset, const Taken& taken, Happening happening,
            std::uint64_t value) const;

  void back_off(Lane& lane, Offset offset, Taken& taken, const Backoff& backoff);
  void start_backoff(Lane& lane, Offset offset, const Taken& taken);
  void end_backoff(Lane& lane, Offset offset, Taken& taken);
  void end_due_backoffs();

  const Context& context_;
  Roster& roster_;
  std::set<std::tuple<Instant, Id, Offset>> deadlines_;
  std::set<std::pair<Instant, ConsumerId>> rests_;
  absl::btree_set<std::tuple<WallTime, Id, Offset>> backoffs_;
  bool stopping_ = false;
};

}  // namespace koine
