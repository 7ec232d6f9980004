#pragma once

#include "server/doors.h"
#include "server/whereabouts.h"

namespace koine {

class RelayingDoor : public Door {
 public:
  [[nodiscard]] virtual bool is_relaying() const = 0;
  /// The client has sent all, and may still read the answers. Requires: all has been consumed.
  virtual void end_input() = 0;
};

/// A door of that kind, for a broker whose hosts may be elsewhere. It keeps the client's input
/// until the host is known. If that is elsewhere, it waits for an owner and relays all to it.
/// Requires: `commons.whereabouts` is set.
[[nodiscard]] std::unique_ptr<RelayingDoor> open_roaming_door(const DoorKind& kind, Gate& gate,
                                                              Link& link, DoorCommons& commons);

}  // namespace koine
