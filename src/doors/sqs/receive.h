#pragma once

#include "doors/sqs/call.h"

namespace koine::sqs {

/// Leases the messages that are ready, and adds them to `commons.reply`. False if there are none.
[[nodiscard]] OrFault<bool> take_messages(HostHandle& handle, Commons& commons,
                                          const Reception& reception);

}  // namespace koine::sqs
