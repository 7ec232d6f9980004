#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <set>
#include <tuple>

#include "core/horizons.h"
#include "core/loader.h"

namespace koine {

/// Gives ready messages to consumers and pulls, for every door, and keeps their leases.
/// Deliveries to consumers happen only in `advance`, so no sink is called while its door is busy.
class Dispatcher {
 public:
  Dispatcher(State& state, Recorder& recorder, Loader& loader, const HostLimits& limits,
             const Now& now);

  /// Makes ready again all that was unsettled when the broker last stopped.
  void resume_after_recovery();

  /// Requires: `sink` lives until the consumer is removed or cancelled.
  Answer<Consumer*> add_consumer(Group& group, const ConsumerSpec& spec, Sink& sink);
  /// Its leases go on until they are settled.
  void remove_consumer(Consumer& consumer);
  /// Removes every consumer of the group, and tells each one's sink.
  void cancel_consumers(Group& group);
  /// The consumer's sink may be ready again.
  void wake(Consumer& consumer);
  /// The group may have new messages.
  void wake(Group& group) {
    if (group.consumer_count > 0 && !is_listed<AwaitingDispatch>(group)) awake_.push_back(group);
  }

  /// Offers one message to `sink` now. False if none is ready.
  Answer<bool> pull(Group& group, const TakeSpec& spec, Sink& sink);

  /// Gives the barrier behind which the settlement is durable.
  Answer<Barrier> settle(const LeaseToken& token, Settlement settlement);

  /// Ends the leases that are due and makes a bounded number of deliveries.
  void advance();
  [[nodiscard]] Instant deadline() const;
  /// Records exactly what has been delivered.
  void stop() { horizons_.close_all(); }

  [[nodiscard]] std::uint64_t damaged_count() const { return damaged_count_; }

 private:
  enum class Offer : std::uint8_t { Taken, Declined, Loading, Dropped };

  /// Returns how much of the turn's work it used.
  std::size_t serve(Group& group);
  Offer offer(Lane& lane, const TakeSpec& spec, Sink& sink, Consumer* consumer);
  void quarantine(Lane& lane, Offset offset);
  void end_lease(Lane& lane, Offset offset, Taken& taken);
  void release(Lane& lane, Offset offset, bool counted);
  void expire_leases();

  State& state_;
  Recorder& recorder_;
  Loader& loader_;
  const HostLimits& limits_;
  const Now& now_;
  Horizons horizons_;
  boost::unordered_flat_map<ConsumerId, std::unique_ptr<Consumer>> consumers_;
  ConsumerId next_consumer_ = 1;
  List<Group, AwaitingDispatch> awake_;
  /// Groups whose next message is being read.
  List<Group, AwaitingDispatch> loading_;
  std::uint64_t loader_progress_ = 0;
  std::set<std::tuple<Instant, Id, Offset>> lease_deadlines_;
  std::uint64_t damaged_count_ = 0;
};

}  // namespace koine
