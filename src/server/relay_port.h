#pragma once

#include "server/roaming_door.h"

namespace koine {

/// The listener at which a broker takes the clients that others relay.
[[nodiscard]] const DoorKind& relay_kind();

/// What a relayed connection starts with, behind two bytes of length.
void write_introduction(Buffer& out, const Link& link);

[[nodiscard]] std::unique_ptr<RelayingDoor> open_relay_port(Gate& gate, Link& link,
                                                            DoorCommons& commons);

}  // namespace koine
