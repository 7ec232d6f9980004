#pragma once

#include "core/horizons.h"
#include "core/leases.h"
#include "core/retention.h"

namespace koine {

/// Gives one ready message to the sink that has been chosen for it.
class Handover {
 public:
  enum class Outcome : std::uint8_t { Taken, Declined, Loading, Dropped, Summoned };

  struct Pick {
    Lane* lane = nullptr;
    Offset offset = 0;
  };

  Handover(const Context& context, Leases& leases, Horizons& horizons)
      : context_(context), leases_(leases), horizons_(horizons) {}

  [[nodiscard]] static Outcome outcome_of(Loader::Absence absence) {
    return absence == Loader::Absence::Loading ? Outcome::Loading : Outcome::Dropped;
  }

  /// The message as it would be delivered next, but for its barrier.
  [[nodiscard]] static Delivery describe(const Context& context, Pick pick,
                                         const StoredMessage& message);

  /// Ends the consumer's turn if it takes the message, and takes it out of line if it declines.
  /// After `Summoned` no other offer may follow until `Agenda::summoned` has been seen to.
  Outcome offer(Pick pick, const Loader::Loaded& loaded, Consumer& consumer);
  /// `consumer` is null for a pull.
  Outcome offer(Pick pick, const Loader::Loaded& loaded, const TakeSpec& spec, Sink& sink,
                Consumer* consumer);

 private:
  Barrier barrier_of(Pick pick, const Entry& entry);

  const Context& context_;
  Leases& leases_;
  Horizons& horizons_;
};

}  // namespace koine
