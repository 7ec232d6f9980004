#pragma once

#include "doors/stomp/refusal.h"

namespace koine::stomp {

/// Refuses a SEND or SUBSCRIBE that asks for something which other brokers do and this door does
/// not, so that no client believes it was done.
Handled refuse_unsupported(const Frame& frame);

}  // namespace koine::stomp
