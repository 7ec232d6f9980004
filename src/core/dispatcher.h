#pragma once

#include "core/matchmaker.h"

namespace koine {

/// Gives ready messages to consumers and pulls, for every door. Deliveries to consumers happen
/// only in `advance`, so no sink is given one while its door is busy.
class Dispatcher {
 public:
  Dispatcher(const Context& context, Roster& roster, Leases& leases, Retention& retention)
      : context_(context),
        roster_(roster),
        leases_(leases),
        retention_(retention),
        horizons_(context.recorder, context.now),
        handover_(context, leases, horizons_),
        matchmaker_(context, roster, handover_) {}

  /// Takes up a lane where the last run of the broker left it.
  void recover(Lane& lane);

  /// Offers one message to `sink` now. False if none is ready.
  Answer<bool> pull(Group& group, const TakeSpec& spec, Sink& sink);
  /// Offers one deferred message to `sink` now. False if it is not there, or is leased.
  Answer<bool> pull_deferred(Group& group, Place place, const TakeSpec& spec, Sink& sink);
  /// Drops what has expired or overflowed, unless a consumer is about to take it, so that the
  /// group's count is true.
  void refresh(Group& group);

  /// Makes a bounded number of deliveries.
  void advance();
  [[nodiscard]] Instant deadline() const;
  /// Changes when a request that waited for the dispatcher may go on.
  [[nodiscard]] std::uint64_t progress() const { return progress_; }
  /// Records exactly what has been delivered.
  void stop() { horizons_.close_all(); }

 private:
  /// Returns how much of the turn's work it used.
  std::size_t serve(Group& group);
  /// For a group whose consumers all take every message.
  Matchmaker::Round serve_in_turns(Group& group);
  /// No lane if there is nothing for the taker, or if that is not known yet, as `round` then says.
  Handover::Pick next_in(Group& group, std::uint64_t taker, Matchmaker::Round& round) const;
  std::optional<Offset> next_by_key(Lane& lane, std::uint64_t taker,
                                    Matchmaker::Round& round) const;
  void see_to(Consumer& summoned);
  static void finish_drains(Group& group, const Matchmaker::Round& round);
  void tidy(Group& group);
  void await_loader(Group& group);

  const Context& context_;
  Roster& roster_;
  Leases& leases_;
  Retention& retention_;
  Horizons horizons_;
  Handover handover_;
  Matchmaker matchmaker_;
  /// Groups whose next message is being read.
  List<Group, AwaitingLoader> loading_;
  std::uint64_t loader_progress_ = 0;
  std::uint64_t progress_ = 0;
};

}  // namespace koine
