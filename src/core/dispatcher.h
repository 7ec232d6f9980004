#pragma once

#include "core/horizons.h"
#include "core/leases.h"
#include "core/retention.h"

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
        horizons_(context.recorder, context.now) {}

  /// Takes up a lane where the last run of the broker left it.
  void recover(Lane& lane);

  /// Offers one message to `sink` now. False if none is ready.
  Answer<bool> pull(Group& group, const TakeSpec& spec, Sink& sink);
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
  enum class Offer : std::uint8_t { Taken, Declined, PassedOver, Loading, Dropped };

  struct Pick {
    Lane* lane = nullptr;
    Offset offset = 0;
  };

  /// Returns how much of the turn's work it used.
  std::size_t serve(Group& group);
  void tidy(Group& group);
  void await_loader(Group& group);
  /// The next message for `consumer`, which is null for a pull. No lane if there is none.
  static Pick pick(Group& group, const Consumer* consumer);
  Offer offer(Pick pick, const TakeSpec& spec, Sink& sink, Consumer* consumer);
  [[nodiscard]] bool is_for_another(const Consumer& consumer, const Taken& taken,
                                    const StoredMessage& message) const;
  static void pass_over(Consumer& consumer, Pick pick);
  Barrier barrier_of(Pick pick, const Entry& entry);

  const Context& context_;
  Roster& roster_;
  Leases& leases_;
  Retention& retention_;
  Horizons horizons_;
  /// Groups whose next message is being read.
  List<Group, AwaitingLoader> loading_;
  std::uint64_t loader_progress_ = 0;
  std::uint64_t progress_ = 0;
};

}  // namespace koine
